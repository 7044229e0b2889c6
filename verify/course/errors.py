"""What stops a command, and what only sends one answer to the instructor."""


class CourseError(ValueError):
    """A roster, a folder or an option that cannot be used. The message says what to do about it."""


class Unread(ValueError):
    """An answer that was not understood. It is never taken for a wrong one."""

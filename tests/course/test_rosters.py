import pytest

from verify.course.errors import CourseError
from verify.course.roster import Roster
from verify.course.spreadsheets import text_at

CANVAS = (
    "Student,ID,SIS User ID,Section,Audit (77),Quiz (78)\r\n"
    ",,,,Manual Posting,\r\n"
    "    Points Possible,,,,20.00,5.00\r\n"
    '"One, Student",11,007,A,,4.5\r\n'
    '"Two, Student",12,008,A,EX,3\r\n'
)
MOODLE = (
    "\ufeffIdentifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)\r\n"
    "Participant 31,Student One,one@example.org,Submitted,,100.00,-\r\n"
)
GERMAN = "Kennung;Vollständiger Name;Status;Bewertung;Bestwertung\r\nTeilnehmer/in 31;Eins;;;10,00\r\n"


def listed(text):
    return [(each.id, each.name) for each in Roster.of(text, "r.csv").students.values()]


def test_canvas_keeps_its_other_cells_and_an_excused_student():
    roster = Roster.of(CANVAS, "r.csv")

    assert listed(CANVAS) == [("11", "One, Student"), ("12", "Two, Student")]
    assert roster.most_points("audit") == 20
    assert roster.filled("Audit", {"11": 7.5, "12": 0}, 20).text == CANVAS.replace("A,,4.5", "A,7.5,4.5")


def test_canvas_gets_a_new_column_with_its_points():
    lines = Roster.of(CANVAS, "r.csv").filled("New", {"11": 3}, 10).text.splitlines()

    assert [line.split(",")[-1] for line in lines] == ["New", "", "10", "3", ""]


def test_moodle_goes_by_the_participant_number():
    roster = Roster.of(MOODLE, "r.csv")

    assert listed(MOODLE) == [("31", "Student One")]
    assert roster.most_points(roster.column_for("", "Audit")) == 100
    assert roster.filled("Grade", {"31": 80}, 100).text == MOODLE.replace(",,100", ",80,100")


def test_a_translated_worksheet_needs_its_column_named():
    roster = Roster.of(GERMAN, "r.csv")

    with pytest.raises(CourseError, match="--column"):
        roster.column_for("", "Audit")
    assert roster.filled("Bewertung", {"31": 8}, 10).text == GERMAN.replace(";;;", ";;8;")


@pytest.mark.parametrize(
    "text",
    [
        "id,name\n007,Zoë One\n",
        "Name;ID\r\nZoë One;007\r\n;\r\n",
        "Spring class\n\n Student_ID \tname\n007 \t Zoë  One",
        "id,first name,last name\r007,Zoë,One\r",
    ],
)
def test_a_plain_list_as_people_save_it(text):
    assert listed(text) == [("007", "Zoë One")]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1,One\n", "no header"),
        ("id,name\n", "from 1 to"),
        ("id,name\na,One\nA,Two\n", "rows 2 and 3 have the same id"),
        ("id,name\n../x,One\n", "row 2"),
        ("id,name\n,One\n", "row 2"),
        ("id,name\n1,One, Student\n", "more cells"),
        ('id,name\n1,"One\n2,Two\n', "never closed"),
    ],
)
def test_a_bad_roster_is_refused_with_its_place(text, said):
    with pytest.raises(CourseError, match=said):
        listed(text)


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "r.csv").write_bytes("id,name\n1,Zoë\n".encode("cp1252"))

    with pytest.raises(CourseError, match="UTF-8"):
        text_at(tmp_path / "r.csv")


@pytest.mark.parametrize(
    "text", [CANVAS.replace('"One, Student"', "One").replace('"Two, Student"', "Two"), MOODLE[1:]]
)
def test_the_order_of_the_columns_does_not_matter(text):
    backwards = "".join(",".join(line.split(",")[::-1]) + "\n" for line in text.splitlines())

    assert listed(backwards) == listed(text)


def test_an_id_from_a_data_frame():
    assert listed("id,name\n1001.0,One\n") == [("1001", "One")]


def test_a_name_is_never_a_formula():
    assert "1,'=1+1,2" in Roster.of("id,name\n1,=1+1\n", "r.csv").filled("score", {"1": 2}, 10).text

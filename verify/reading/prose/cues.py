"""The phrases that give the formulas after them a role.

Each table is a list of regular expressions, separated by semicolons, for lower-case text. `@` is any
formula. Where phrases begin at the same word, the longest wins.
"""

import re
from enum import Enum, auto

from verify.reading.documents.flow import CLOSE, OPEN

FORMULA = f"{OPEN}\\d+{CLOSE}"


class Cue(Enum):
    NONE = auto()
    CONCLUDE = auto()  # ends any clause before it
    MAIN = auto()  # the same, but "suppose we have" still supposes
    VERB = auto()  # "the bound is": asserts only where nothing else was said
    ASSUME = auto()
    ASSUMING = auto()  # the same, up to the comma
    DEFINE = auto()
    WRITE = auto()  # defines a name, or asserts
    CHOOSE = auto()  # assumes only a formula that comes straight after it
    WHERE = auto()
    SUCH_THAT = auto()
    IF = auto()
    FOR = auto()  # like IF, for words too common to be trusted with anything but a bound
    SINCE = auto()
    GOAL = auto()
    TASK = auto()  # "find n such that": a goal that the answer is to make true
    NEED = auto()
    ENOUGH = auto()  # "as soon as": also makes a condition of the formula before it
    SAME = auto()
    MENTION = auto()


_WE = (
    r"(?:we|i|one|you)(?: (?:can|could|may|will|shall|now|then|also|thus"
    r"|first|just|only|finally|still|next))*"
)
_WORKING = (
    r"(?:subtract|add|apply|sum|divide|multiply|expand|use|combine"
    r"|rearrange|unroll|iterate|square|solve|write"
    r"|bound|compare|look|move|swap|substitute|average|repeat|take (?:the|norms|logs|expectations))"
)
_TABLE = {
    Cue.CONCLUDE: rf"""
        so; then; thus; hence; therefore; consequently; whence; thence; ergo; accordingly; so that; finally;
        it follows; as a (?:result|consequence); in (?:particular|conclusion|summary|total|the limit|short);
        altogether; overall; all in all; to (?:conclude|sum up);
        which (?:means|implies|gives|yields|shows|proves);
        this (?:means|implies|gives|yields|shows|proves|becomes|leads to|leaves|tells us); indeed; clearly;
        obviously; evidently; trivially; moreover; furthermore; similarly; likewise; on the other hand;
        however; note that; notice that; observe that; recall; remember; let us; let's; lets;
        if {_WE} {_WORKING}; when {_WE} {_WORKING};
        and (?:expand|compute|apply|subtract|add|note|observe|use|bound|unroll|sum|split|get|obtain)""",
    Cue.MAIN: rf"""
        {_WE} (?:have|get|got|obtain|find|see|deduce|conclude|infer|arrive at|end up with|recover|compute
            |derive|bound|divide|expand|rewrite|reach|verify|check|calculate|estimate|are left with
            |have shown|showed); gives?; giving; yields?; yielding; implies; implying; shows; proves;
        leads to; results in; tells us; says; states; guarantees; ensures; produces; leaves; it holds;
        there holds; to (?:get|obtain|find that);
        (?:simplifies|reduces|rearranges|collapses|telescopes|evaluates|comes) (?:out )?to; becomes?""",
    Cue.VERB: r"""
        is; are; as; was; reads?; equals?; satisf(?:y|ies); obeys?; solves?; holds?; has; have; by; from;
        namely; now; also; but; next; first; second; again; expand; compute; apply; subtract; add; rearrange;
        unroll;
        (?:subtract|add|rearrang|summ|expand|combin|divid|multiply|iterat|unroll|apply|solv|squar|simplify
            |collect|averag|maximi[sz]|minimi[sz]|telescop|swapp|condition|bound|factor|invert|integrat
            |repeat|putt|mov|differentiat|chain|group|exponentiat|cancell?|split+|peel)ing; rearranged""",
    Cue.ASSUME: rf"""
        let; assume; suppose; fix; imagine; pretend; presume; postulate; stipulate; say(?= (?:that )?@);
        {_WE} (?:are|am|were) (?:given|told|assuming); {_WE} restrict(?: attention| ourselves)? to;
        (?:is|are) assumed; (?:assumptions?|hypothes[ie]s|givens?|data|setup)(?: \w{{1,3}})? ?[:.];
        (?:assumptions?|hypothes[ie]s) (?:is|are|says|states|reads)(?: that)?; throughout; wlog;
        without loss of generality; if {_WE} (?:assume|suppose); let(?: us|'s) (?:assume|suppose|fix|say)""",
    Cue.ASSUMING: r"""
        assuming; supposing; fixing; letting; under the (?:\w+ )?(?:assumption|hypothesis|condition)s?;
        on the assumption; starting (?:from|at|with); start (?:from|at|with)(?= @); initiali[sz]\w+""",
    Cue.DEFINE: rf"""
        define; defining; denote; denoting; abbreviate; introduce; call; (?:is|are) defined (?:as|by);
        set(?= @); put(?= @); {_WE} (?:set|put)(?= @); let(?: us|'s) (?:define|set|denote|call)""",
    Cue.WRITE: r"write; writing",
    Cue.CHOOSE: rf"""
        take; choose; pick; select; consider; taking; choosing; picking; setting; try; trying; here;
        (?:plug|plugging|substitute|substituting|insert|inserting|putting)(?: in)?; the choice;
        (?:if|when) {_WE} (?:take|choose|pick|set|put|plug in);
        let(?: us|'s) (?:take|choose|pick|consider)""",
    Cue.WHERE: r"where; in which",
    Cue.SUCH_THAT: r"such that; s\.t\.; satisfying; subject to; for which; with "
    r"the property; that satisf(?:y|ies)",
    Cue.IF: rf"""
        if; when; whenever; (?<!\ba )(?<!the )(?<!any )given; in case; in the (?:\w+ )?case;
        case(?: \w{{1,3}})? ?[:.(]; case(?= @); conditional on; conditioned on; on the event(?= (?:that )?@);
        (?:if|when) {_WE} have; provided; providing; (?:as|so) long as; unless""",
    Cue.FOR: r"base case ?[:.(,]?; for; with; at(?= @); at (?:time|step|stage|round|iteration); on(?= @); "
    r"from(?= @); after; each; every; any",
    Cue.SINCE: rf"""
        since; because; (?:(?<![a-z] )|(?<=and )|(?<=so )|(?<=but ))as(?= @); using; use; due to; owing to;
        thanks to; in view of; the fact that; seeing that;
        by (?:the |our )?(?:\w+ )?(?:assumption|hypothesis),?; {_WE} know; recalling; noting; given that;
        now that""",
    Cue.GOAL: rf"""
        (?:prove|show|verify|establish|demonstrate|derive|deduce|argue)(?: that)?;
        {_WE} (?:claim|show|prove|establish|argue);
        {_WE} (?:want|wish|need|have|aim|would like|are going|am going|are asked|am asked
            |intend) to (?:show|prove|establish|derive|verify|check|bound); {_WE} must (?:show|prove);
        (?:it )?(?:remains|suffices|is enough) to (?:show|prove|check|verify); to (?:show|prove|see); wts;
        (?:claim|goal|aim|target|want)(?: \d+)? ?[:.]; (?:the|our|my) (?:claim|goal|aim) is;
        let(?: us|'s) (?:show|prove|verify|check that)""",
    Cue.TASK: r"""
        find; determine; how (?:many|large|small|big|long|much); what (?:is|are|value); explain; which value;
        for (?:what|which) (?:values?|@)""",
    Cue.NEED: rf"""
        {_WE} (?:need|want|require|would like|demand|ask for|must have|would need)(?: to have)?; need; needs;
        want; requires?; requiring; demanding; (?:it is|it's|is) (?:\w+ )?(?:enough|sufficient); suffices?;
        (?:sufficient|the) (?:condition|requirement); to (?:guarantee|ensure|make|achieve|force|have);
        in order (?:for|that);
        (?:choose|pick|take|choosing|find|select) @ (?:(?:large|small|big) (?:enough )?)?(?:so|such) that;
        (?:large|small|big) enough(?: so)? that; {_WE} solve; solve(?= @); solve for @(?= ?:); equating""",
    Cue.ENOUGH: r"""
        as soon as; once;
        (?:holds|is true|happens|is satisfied|is guaranteed|is the case) (?:if|when|whenever|for|provided
            |as long as); is (?:implied|guaranteed|ensured) by""",
    Cue.SAME: r"""
        that is; i\.e\.?; ie; (?:the )?same as; equivalently; equivalent to; in other words; iff;
        if and only if; (?:exactly|precisely) when; amounts to; which is to say""",
    Cue.MENTION: r"""
        whether; it is (?:not true|false|wrong|tempting|not the case);
        (?:do|does|did|can|could) ?(?:not|n't) (?:have|get|imply|give|mean|follow|say|conclude|claim|write
            |assume|need|use|guarantee); can't; cannot; instead of(?= @); rather than(?= @);
        (?:might|may) (?:think|guess|expect|hope|try); claimed; suggested; naively; wrongly; mistakenly;
        incorrectly; (?:wrong|false|incorrect|naive) (?:bound|claim|step|version); not(?= @);
        (?:has|have|of) the (?:\w+ )?form; would (?:give|mean|imply|be|get|have);
        (?:originally|first) wrote""",
}


def _phrases(table: str) -> list[str]:
    tidy = re.sub(r"\s*\n\s*(\|?)", lambda gap: gap[1] or " ", table)
    return [phrase.strip().replace("@", FORMULA) for phrase in tidy.split(";")]


def any_of(table: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'-])(?:{'|'.join(_phrases(table))})(?:(?<!\w)|(?![\w'-]))")


CUES = [(cue, phrase) for cue, table in _TABLE.items() for phrase in _phrases(table)]

# After a formula, or opening the next sentence: the formula was only quoted.
DISOWNED = any_of(r"""
    (?:is|are|was|be|seems) (?:\w+ ){0,2}?(?:false|wrong|incorrect|invalid|untrue|a mistake|an error
        |nonsense);
    (?:is|are|was) ?(?:not|n't) (?:\w+ )?(?:true|right|correct|valid|the right|the case|guaranteed|needed
        |justified); (?:does|do|need|may|might|can|did) ?(?:not|n't) (?:\w+ )?(?:hold|follow|work|be true);
    fails(?! with)(?! w\.p)(?! on)(?! only); (?:is|are) violated""")
ABSURD = any_of("contradiction; contradicts; contradicting; impossible; absurd; cannot (?:be|happen)")
FOR_CONTRADICTION = any_of(r"""
    (?:for|towards?|by|by way of|to get|to reach|for the sake of|seeking) (?:a )?contradiction;
    (?:to|on) the contrary; (?:suppose|assume) (?:not|otherwise)""")
# Near a failing step: its author may not be vouching for it.
HEDGED = any_of(r"""
    wrong(?:ly)?; false(?:ly)?; incorrect(?:ly)?; mistake\w*; erroneous\w*; flaw\w*; bogus; tempting;
    naive\w*; oops; invalid; not true; not right; typo; conjectur\w+; heuristic\w*; informal\w*; roughly;
    schematic\w*; hope\w*; ideally; wish; guess\w*; up to (?:a )?(?:constant|log)\w*; ignoring;
    approximately; scratch that; counterexample""")
ON_THE_EVENT = any_of(r"""
    (?:on|under|within|inside|outside|off|given|in) (?:this|that|the|these|both|the same
        |such an?)(?: \w+){0,2} events?; (?:on|under) (?:the )?(?:event|intersection|complement)""")
OTHERWISE = any_of(r"""
    ^otherwise; otherwise(?= ?,| ?@| we); ^else; in the (?:other|remaining|opposite) case; if not;
    in all other cases""")
NEW_CASE = any_of(r"""
    case(?: \w{1,3})? ?[:.(]; case @; base case; inducti(?:ve|on) (?:step|case|hypothesis ?[:.]); step ?[:.];
    in (?:both|either|all|each|any) cases?; conversely; in general""")
INDUCTION = any_of(r"""
    (?:claim|statement|bound|result|inequality|formula|identity|hypothesis|it|this)(?: is| were)? (?:holds
        |true|held)(?: true)? (?:for|at|up to)(?: some| a given| a fixed)?(?: step| stage| iteration)?;
    (?:the )?(?:claim|statement|result|bound|(?<=assume )it) (?:for|at)(?: some)?(?: step| stage)?""")
SOME_CONSTANT = any_of(r"""
    (?:for some|there (?:is|are|exists?)(?: an?| some)?|for an?|with an?|is an?
        |is some)(?: \w+){0,3}? constants?; for some(?= @)""")
ASKS = any_of("how (?:many|large|small|big|long); find; determine")
CITING = any_of("using; use; recalling; noting; the fact that; thanks to; in view of; (?:we|i) know")
ANEW = any_of("""
    let @ (?:now )?be (?:any|an arbitrary|arbitrary|a general|general);
    (?:consider|take|let|allow) (?:any|an arbitrary|arbitrary|a general|general)(?: [a-z]+)? @""")
EXISTS = any_of(r"there (?:is|are|exists?|must be)")
ONLY_NECESSARY = any_of("implies; in particular; necessar\\w+; forces; at the very least; only if")
EVERY = any_of(r"for (?:all|every|each|any); at (?:all|every|each); in every; over all")
TOGETHER = any_of("simultaneous(?:ly)?; at once; at the same time; uniformly; jointly")

_LEVEL = rf"(?P<level>{FORMULA}|\d[\d.]*\d ?%?|1 ?[-−] ?\w+|one|1)"
_AT_LEAST = (
    r"(?:of )?(?:at least|no less than|(?:greater|more|higher) than(?: or equal to)?|exceeding|over|>=?|≥)"
)
_AT_MOST = r"(?:of )?(?:at most|no more than|(?:less|smaller) than(?: or equal to)?|below|<=?|≤)"
PROBABILITY = re.compile(
    rf"(?P<fails>(?:fails?|except|failing|violated)(?: only)? )?"
    rf"(?:(?:with|has|having|at|of) (?:a )?(?:probability|prob\.?|confidence(?: level)?|chance)|w\.? ?p\.?)"
    rf" ?(?:(?P<least>{_AT_LEAST})|(?P<most>{_AT_MOST})|of)? ?{_LEVEL}"
    rf"|(?:with|at) (?:at least )?(?P<percent>\d[\d.]* ?%|{FORMULA}) (?:probability|confidence)"
    r"|with (?:very )?(?:high|overwhelming|the same|that|this) probability|w\.?h\.?p\b\.?"
    r"|confidence (?:interval|bound|set)(?!.*(?:probability|w\.p))(?= is| for| reads)"
)

# "This is at most δ", in a sentence that goes on to say when.
POINTS = re.compile(
    r"\b(?:(?P<sure>this|which|that|it|the (?:right|last)(?:[- ]\w+){1,2}"
    r"|(?:the|this) (?:\w+ )?bound|the rhs)"
    r"|the(?: \w+){1,3})(?: \w+)??(?: is| to be| be| to| falls| drops| equal to)+"
    r"(?: at most| less than(?: or equal to)?| smaller than| no (?:more|larger) "
    rf"than| below| under|(?<=to)|(?= {FORMULA}"
    rf",? (?:when|if|once|as soon|provided|iff|exactly))) (?P<level>{FORMULA})"
)
WISHES = any_of("""
    when; whenever; if; iff; once; as soon as; provided; as long as; want; need; require; set; setting; make;
    making; enough; suffices; for @ to""")

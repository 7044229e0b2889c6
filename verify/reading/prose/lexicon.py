"""Hypotheses that are said in words, and the words that say nothing of the kind.

In a pattern, `@` is a formula. In what it means, `#1` is the first of those formulas.
"""

import re
from dataclasses import dataclass

from verify.reading.prose.cues import FORMULA, any_of


@dataclass(frozen=True)
class Fact:
    """`action` is "assume", with a formula as `meaning`, or one of the actions of `verify.reading.facts`."""

    pattern: re.Pattern[str]
    action: str
    meaning: str
    settings: tuple[str, ...]


def _fact(pattern: str, action: str, meaning: str = "", settings: str = "") -> Fact:
    spelled = pattern.replace("@@", f"({FORMULA}(?:(?:,| and|, and) {FORMULA})*)").replace(
        "@", f"({FORMULA})"
    )
    return Fact(re.compile(rf"(?<!\w){spelled}(?!\w)"), action, meaning, tuple(settings.split()))


_IS = r"(?:,? (?:is|be|are|as|to be|denotes?|being|for)|,)"
_A = r"(?: (?:an?|the|any|some|our|two|its))?"
_ANY = (
    r"(?: (?:arbitrary|fixed|given|real|real-valued|bounded|other|second"
    r"|initial|two|finite|stationary|candidate))*"
)
_NAMED = rf"@@{_IS}{_A}{_ANY}"
_WITH_RESPECT_TO = r"(?:with respect to|w\.?r\.?t\.?|for|on|to|in|from|of|under)"
_LIE = r"(?: (?:all|and|are|is|lie|lies|take values|takes values|with values|bounded|supported|stay|live))*"
_REWARDS = r"(?:rewards?|payoffs?)(?: function)?(?: \w+)??"
_DISCOUNTED, _TABULAR = "mdp generative", "mdp episodic"
_KINDS = {
    "vector": r"(?:value )?vectors?|tables?|(?:q|action-value)[- ]functions?|value functions?"
    r"|value estimates?|functions? on (?:the )?states",
    "policy": r"(?:stochastic |target |behaviou?r )?polic(?:y|ies)",
    "start": r"(?:start(?:ing)?|initial)(?:[- ]state)? distribution",
    "distribution": r"(?:probability )?distributions?|probability vectors?",
    "number": r"(?:real )?numbers?|reals?|scalars?|constants?",
    "integer": r"integers?|natural numbers?",
}

FACTS = (
    _fact(
        rf"@{_IS}{_A}(?: deterministic)?(?: polic\w+)?(?: that is| which is)? "
        rf"greedy(?: polic\w+)? {_WITH_RESPECT_TO} @",
        "greedy",
    ),
    _fact(rf"greedy polic\w+ @,? {_WITH_RESPECT_TO} @", "greedy"),
    _fact(rf"@ (?:acts|acting|chosen) greedily {_WITH_RESPECT_TO} @", "greedy"),
    _fact(rf"@{_IS}{_A} @-greedy(?: policy)?", "greedy"),
    _fact(
        rf"@{_IS}{_A}(?: \w+)? (?:maximi[sz]er|maximi[sz]ing action|argmax|arg max) (?:of|for|in) @",
        "maximiser",
    ),
    _fact(
        rf"@(?:{_IS}{_A} (?:action|arm|state|index))?(?: that| which)? (?:maximi[sz](?:es?|ing)"
        r"|attain(?:s|ing)? the maximum (?:of|in)) @",
        "maximiser",
    ),
    _fact(rf"@{_IS}{_A} (?:optimal|best) (?:arm|action)", "maximiser", r"\mu_a", "bandit"),
    _fact(r"(?:optimal|best) (?:arm|action),? @", "maximiser", r"\mu_a", "bandit"),
    _fact(rf"@{_IS}{_A} sub-?optimal(?: arm| action)?", "suboptimal", settings="bandit"),
    _fact(r"sub-?optimal (?:arm|action) @", "suboptimal", settings="bandit"),
    _fact(
        rf"@{_IS}{_A} (?:optimal|best)(?: polic\w+)? (?:for|in|of) the (?:estimated"
        r"|empirical|learned|plug-in) (?:model|mdp)",
        "optimal",
        r"\hat\pi^*",
    ),
    _fact(
        rf"@{_IS}{_A}(?: exactly)? optimal(?: (?:in|for) it| polic\w+|(?=\s*(?:[.,;]|$)))",
        "optimal",
        r"\pi^*",
    ),
    _fact(rf"@@{_IS}{_A}{_ANY} deterministic(?: polic\w+)?", "deterministic"),
    _fact(r"deterministic(?: stationary)? polic\w+ @@", "deterministic"),
    _fact(r"policy is deterministic", "deterministic", r"\pi"),
    _fact(
        rf"@{_IS}{_A} uniform(?:ly random)?(?: polic\w+| over (?:the )?actions)",
        "assume",
        r"#1(a \mid s) = 1/A",
        _DISCOUNTED,
    ),
    _fact(
        rf"@@{_IS}(?: (?:an?|the|its|another|two|both|any|unique|second))* fixed[- ]points?(?: of @)?",
        "fixed point",
    ),
    _fact(r"fixed[- ]points? @@(?: of @)?", "fixed point"),
    _fact(
        rf"@@{_IS}{_A}(?: \w+)? (?:history-dependent|nonanticipating|non-?stationary)(?:,? \w+)?? polic\w+",
        "wider policy",
    ),
    _fact(r"(?:history-dependent|nonanticipating|non-?stationary)(?:,? \w+)?? polic\w+ @@", "wider policy"),
    _fact(
        r"(?:(?:is|are|be|iid|i\.i\.d\.|independent) )+bernoulli(?: ?\(?@\)?)?|bernoulli (?:rewards?"
        r"|arms?|samples?|bandits?|random variables?)",
        "bernoulli",
    ),
    _fact(rf"{_REWARDS}{_LIE} (?:in|within|on) @", "rewards"),
    _fact(rf"{_REWARDS}{_LIE} (?:in|within) \[0, ?1\]|@-valued rewards", "rewards", "[0, 1]"),
    _fact(rf"{_REWARDS}{_LIE} between (?:0|zero) and (?:1|one)", "rewards", "[0, 1]"),
    _fact(rf"{_REWARDS}{_LIE} between @ and @", "rewards", "[#1, #2]"),
    _fact(rf"{_REWARDS}{_LIE} bounded (?:in absolute value )?by @", "rewards", "[-(#1), #1]", "mdp"),
    _fact(rf"{_REWARDS}{_LIE} bounded by (?:1|one)", "rewards", "[-1, 1]", "mdp"),
    _fact(rf"{_REWARDS}{_LIE} non-?negative|non-?negative rewards", "rewards", r"[0, R_{\max}]", "mdp"),
    _fact(
        rf"(?:samples?|variables?|observations?|draws?|returns?|iid|i\.i\.d\.){_LIE} (?:in|within|on) @",
        "rewards",
        settings="samples",
    ),
    _fact(
        r"(?:same|common|identical|shared) (?:transitions?|dynamics|kernel)(?: \w+)?|(?:transitions"
        r"|dynamics|kernel|transition \w+) (?:is|are) (?:the same|fixed|known|unchanged|exact)|only "
        r"the rewards? (?:differ|change)s?",
        "assume",
        r"\tilde P = P",
        _TABULAR,
    ),
    _fact(
        r"(?:same|common|identical|shared) rewards?(?: \w+)?|rewards?(?: function)? (?:is|are) (?:the "
        r"same|known|unchanged|exact)|only the (?:transitions|dynamics) (?:differ|change)s?",
        "same rewards",
    ),
    _fact(
        r"(?:two|2)[- ](?:armed|arm|action) bandit|(?:with|has|are) (?:only )?two arms",
        "assume",
        "K = 2",
        "bandit",
    ),
    _fact(
        r"(?:three|3)[- ](?:armed|arm|action) bandit|(?:with|has|are) three arms", "assume", "K = 3", "bandit"
    ),
    _fact(r"discount(?: factor)?(?: of| is)? @", "number", r"\gamma = #1", _DISCOUNTED),
    _fact(
        r"@ (?:puts all (?:of )?(?:its|the) mass|is concentrated|is a point mass) (?:on|at) (?:one|a "
        r"single) (?:state-action )?pair",
        "assume",
        r"\max_{s,a} #1(s,a) = 1",
        _DISCOUNTED,
    ),
    _fact(
        r"(?:one|single)-state|(?:with|has|is) (?:only one|just one|a single) state",
        "assume",
        "S = 1",
        _TABULAR,
    ),
    _fact(r"(?:sup|supremum|max|maximum|infinity|uniform)[- ]norms?", "norm", "inf"),
    _fact(
        r"(?:for|over) (?:all|every|any|each)(?: [a-z]+){0,3}? polic(?:y|ies)",
        "every policy",
        settings=_DISCOUNTED,
    ),
    _fact(
        r"for (?:all|every|any|each)(?: deterministic| stationary)* @", "every policy", settings=_DISCOUNTED
    ),
    _fact(rf"@{_IS}{_A} (?:optimal|best) action", "maximiser", r"Q^*(s, \cdot)", _DISCOUNTED),
    _fact(
        rf"(?:empirical(?:ly)? best|best empirical)(?: arm)?,? @|@{_IS} the empirical(?:ly)? best(?: arm)?",
        "maximiser",
        r"\hat\mu_a",
        "bandit",
    ),
    _fact(
        r"(?:ucb1?|algorithm|learner) (?:picks|pulls|chooses|selects|plays)(?: the)?(?: "
        r"sub-?optimal)?(?: arm)? @(?: (?:at|in) (?:time|round|step) @)?|arm @ is (?:picked|pulled"
        r"|chosen|selected|played)(?: (?:at|in) (?:time|round|step) @)?",
        "largest index",
        settings="bandit",
    ),
    _fact(r"with (?:true |common )?mean @", "mean", settings="samples"),
    _fact(r"discount(?: factor| rate)?(?: is)? @", "new", r"#1 := \gamma"),
    _fact(r"(?:probability|confidence level|failure rate) @", "new", r"#1 \in (0, 1)"),
    _fact(r"(?:accuracy|tolerance|radius|range) @", "new", r"#1 > 0"),
    _fact(
        r"(?:horizon|length|sample size|budget)(?: of)? @|@ (?:iid |independent )?(?:steps|stages"
        r"|samples|draws|rounds|arms|pulls|times|episodes|rollouts|rewards"
        r"|terms|iterations|states|actions|calls)",
        "new",
        r"#1 \in \mathbb N, \qquad #1 \ge 1",
    ),
    _fact(
        r"ucb1? (?:picks|pulls|chooses|selects|plays) (?:it|this arm|that arm)",
        "largest index",
        "a",
        "bandit",
    ),
    _fact(
        r"(?:start(?:ing|s|ed)?|initiali[sz]\w+) (?:at|from|with|to) (?:the )?(?:all-)?zero(?: vector)?",
        "assume",
        "V_0 = 0",
        "mdp",
    ),
    _fact(r"euclidean norms?", "norm", "2"),
    _fact(
        r"event @,? (?:that|where|on which|in which) (?:none|no one|no|neither)(?: "
        r"of)?(?: the)?(?: bad)?(?: events?)? @",
        "no event",
    ),
    _fact(
        rf"@{_IS}{_A}(?: good| clean)? event (?:that|where|on which|in which) (?:none"
        r"|no)(?: of)?(?: the)?(?: bad)?(?: events?)? @",
        "no event",
    ),
    _fact(
        rf"@{_IS}{_A}(?: good| bad| clean| failure)? event(?: that| where| on which"
        r"| in which)?(?: every| all| each)?:? @",
        "event",
    ),
    _fact(r"(?:call|denote) (?:this|that|the)(?: good)? event(?: by)? @", "last event"),
    _fact(rf"@{_IS} (?:this|that)(?: good)? event", "last event"),
    _fact(
        rf"(?:fix(?:ing)?|pick|take|consider){_A}{_ANY}(?: (?:state|action|arm"
        r"|pair|stage|round|state-action pair))? @@",
        "fix",
    ),
    _fact(
        rf"{_NAMED} (?:states?|actions?|arms?|state-action pair)(?![- ]\w*(?:distribution|value|action))",
        "fix",
    ),
    *(_fact(rf"{_NAMED} (?:{nouns})", "introduce", kind) for kind, nouns in _KINDS.items()),
    *(_fact(rf"(?:{nouns}) @@", "introduce", kind) for kind, nouns in _KINDS.items()),
)

# A supposition made of these words alone only names what the setting already has.
PLAIN = frozenset(
    """
    a an the any some all each every this that these those our my its their two both and or of in on at to
    for from by with as be is are was been being it we i us have has having given also now again here there
    which who whose under over into per between after before up until during so far then respectively usual
    usually standard above below following follows chapter class lecture notes book text problem exercise
    question notation definition defined denote denotes denoted write written call called recall same other
    another second first next last arbitrary fixed finite general generic nonempty real true actual unknown
    known corresponding associated induced resulting underlying stationary markov stochastic discounted
    tabular episodic bounded iid i.i.d independent identically distributed random sampled drawn observed
    collected sample samples draws observations variable variables mdp mdps model models bandit multi-armed
    policy policies state states action actions arm arms pair pairs state-action stage stages step steps
    round rounds time times horizon episode reward rewards return returns value values function functions
    vector vectors matrix matrices transition transitions kernel dynamics discount factor mean means average
    averages expected expectation variance empirical estimate estimates estimated estimator plug-in
    probability probabilities distribution distributions occupancy measure advantage bellman operator
    operators optimality evaluation gap gaps regret number count counts pulls pulled selected chosen played
    visits size set sets space spaces start starting initial identity all-ones ones norm error accuracy
    confidence level failure tolerance radius bonus width parameter constant integer whole target behavior
    behaviour simplicity brevity short convenience clarity throughout course say one total suboptimality
    satisfy satisfies satisfying obey obeys hold holds use uses using lie lies take takes taking get gets see
    seen agent learner data visit times trials successes observe observes receive collect known know only
    just both want need such that so if do does can will would e.g i.e example instance e.g. means meaning
    stand stands row rows entry entries entrywise componentwise pointwise tried once keep keeps everywhere
    already there surely almost always suppose assume let define fix contradiction lemma theorem equation
    inequality bound iteration iterate iterates sequence perturbed system systems generative simulator index
    natural logarithm logs
    """.split()  # noqa: SIM905
)
# Anywhere in a text, these describe a special case.
SPECIAL = any_of(r"""
    absorbing; terminal state; self-loops?; grid-?world; symmetric; ergodic; gaussian; sub-?gaussian;
    doubly stochastic; (?:stationary|invariant) distribution; disjoint; mutually exclusive;
    (?:two|three|four|\d)[- ]states?;
    (?:rewards?|transitions?|dynamics|mdp|environment) (?:is|are) (?:all )?(?:deterministic|constant|zero
        |equal); (?:deterministic|constant) (?:rewards?|transitions?|dynamics|mdp); uniformly at random;
    round[- ]robin; explore[- ]then[- ]commit; (?:pull|play|sample)s? (?:each|every)(?: arm)? @ times;
    equally often""")

SAMPLING = any_of(
    r"sampl\w+; hoeffding\S*; iid; i\.i\.d\.?; generative; unbiased; with (?:high )?probability; w\.p\.?"
)
CHANCE = any_of(r"probab\w+; confiden\w+; events?; likely; w\.p\.?; w\.?h\.?p\.?; hoeffding\S*; union bound")
ALGORITHMS = {
    "ucb": any_of(r"ucb1?; upper[- ]confidence[- ]bound algorithm"),
    "thompson": any_of("thompson sampling"),
    "uniform": any_of(r"uniformly at random; uniform (?:exploration|policy|play)"),
}

# Near two models of which only one part is ever spoken of: the other part is the same in both.
SHARED = any_of("same; fixed; known; shares?; shared; only; both; common; unchanged; identical")
DRAWN = any_of(r"(?:iid|i\.i\.d\.?|drawn|sampled|independently|comes?) from; importance \w+; off-policy")
STEERED = any_of(r"upper.confidence\S*; index; indices; optimis\w+; chooses; picks; selects")

# Words that deny a standing assumption of the samples.
DENIALS = {
    "independence": any_of(r"""
        (?:not|n't)(?: necessarily| be)? (?:independent|iid); (?:are|be) (?:dependent|correlated);
        markov chain; along (?:one|a|a single|the) trajectory"""),
    "unit-range": any_of(
        r"(?:not|n't)(?: necessarily| be)? bounded; unbounded; gaussian; normally distributed"
    ),
}

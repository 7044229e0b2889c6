"""Short pieces of homework, each with the verdict that a careful marker would give."""

import pytest

import verify

SOUND = {
    "cases": r"""Let $x \in \mathbb R$.

        Case 1: $x \ge 0$. Then $|x| = x$.

        Case 2: $x < 0$. Then $|x| = -x$.""",
    "otherwise": r"Let $x \in \mathbb R$. If $x \ge 1$, then $x^2 \ge x$. Otherwise, $x^3 < 1$.",
    "trailing bound": r"We have $\log x \le x - 1$ for all $x > 0$.",
    "trailing definition": r"So $$\sum_{t=0}^\infty \gamma^t = L,$$ where $L = 1/(1-\gamma)$.",
    "induction": r"""Let $V_0 \in \mathbb R^S$ and $V_{k+1} = \mathcal T^* V_k$.
        We claim that $\|V_k - V^*\|_\infty \le \gamma^k \|V_0 - V^*\|_\infty$.
        For $k = 0$ both sides are equal. Suppose the claim holds for $k$. Then
        $$\|V_{k+1} - V^*\|_\infty \le \gamma \|V_k - V^*\|_\infty
        \le \gamma^{k+1} \|V_0 - V^*\|_\infty.$$""",
    "contradiction": r"""Let $x > 0$. Suppose for contradiction that $x + 1/x < 2$.
        Then $$(x-1)^2 < 0,$$ which is impossible. Hence $x + 1/x \ge 2$.""",
    "solving": r"""We need $2e^{-n/50} \le 0.1$. Taking logarithms gives $-n/50 \le \log 0.05$,
        i.e. $n \ge 50 \log 20 \approx 149.8$. So $n = 150$ will do.""",
    "solving an equation": r"""Setting $2\exp(-2n\varepsilon^2) = \delta$ and solving gives
        $$\varepsilon = \sqrt{\frac{\log(2/\delta)}{2n}}.$$""",
    "fixed numbers": r"Here $\gamma = 0.9$, so $\frac{1}{1-\gamma} = 10$. With $\gamma = "
    r"0.7$ we get $\frac{1}{1-\gamma} = 3.33$.",
    "rounding": r"The index is $$0.6 + \sqrt{2/3} = 0.6 + 0.816 = 1.42.$$",
    "unstated hypothesis": r"Since $0 \le r(s,a) \le 1$, we get $$V^\pi(s) \le \frac{1}{1-\gamma}.$$",
    "hypothesis in words": r"The rewards lie in $[0,1]$, so $$V^\pi(s) \le \frac{1}{1-\gamma}.$$",
    "quoted to be denied": r"One might hope for $$V^\pi = V^*,$$ which is false. All "
    r"we have is $$V^\pi \le V^*.$$",
    "on the event": r"""With probability at least $1-\delta$,
        $$|\hat\mu_n - \mu| \le \sqrt{\log(2/\delta)/(2n)}.$$
        On this event, $\hat\mu_n + \sqrt{\log(2/\delta)/(2n)} \ge \mu$.""",
    "level after the formula": r"So $\mu \le \hat\mu_n + \sqrt{\log(1/\delta)/(2n)}$ with "
    r"probability at least $1-\delta$.",
    "averages under a law named in words": r"""Pairs are drawn from $d^{\pi_b}$, and $d^{\pi_b}(s,a) > 0$.
        Write $w = d^\pi / d^{\pi_b}$. Then $$E[w] = \sum_{s,a} d^\pi(s,a).$$""",
    "an example in words": r"Staying pays 1 in L, so $V(L) = 1/(1 - 0.5) = 2$, and $V(R) = 0$.",
    "this is at most": r"""We have $$\Pr(|\hat\mu_n - \mu| \ge 1/2) \le 2e^{-n/2}.$$
        This is at most $\delta$ once $n \ge 2\log(2/\delta)$.""",
    "two things left unsaid": r"""Two MDPs share $P$, and $|r(s,a) - \tilde r(s,a)| \le \varepsilon$.
        Then $$\|V^* - \tilde V^*\|_\infty \le \frac{\varepsilon}{1-\gamma}.$$""",
    "indices by number": r"The index is $I_1 = 1 + \sqrt 4$, so $2 I_1 = 6$.",
    "implies": r"Let $x \in \mathbb R$. Thus $x > 2$ implies $x^2 > 4$.",
    "setup section": r"""## Notation
        Let $c > 1$.
        ## Result
        Then $$c^2 > c.$$""",
    "continued display": r"""Let $x \in \mathbb R$. Then $$(x+1)^2 = x^2 + 2x + 1$$

        Dropping the square,

        $$\ge 2x + 1.$$""",
}

WRONG = {
    "in a case": (
        3,
        "Let $x \\in \\mathbb R$.\n\nCase 1: $x \\ge 0$. Then $|x| = x$. Case 2: $x < 0$. Then $|x| = x$.",
    ),
    "rounded down": (
        3,
        "It suffices that $2e^{-n/50} \\le 0.1$,\nthat is, $n \\ge 50 \\log 20$.\nTake $n = 149$.",
    ),
    "lost factor": (2, "We need $2e^{-n/50} \\le 0.1$,\nso $n \\ge 50 \\log 10$."),
    "one fixed state": (
        2,
        "Fix $s \\in \\mathcal S$ with $V^\\pi(s) \\ge 1$.\nThen $$\\min_{s'} V^*(s') \\ge 1.$$",
    ),
    "a sign that should turn": (
        2,
        "$$0.9^k \\le 0.01$$\n$$\\iff k \\le \\frac{\\log 0.01}{\\log 0.9} \\approx 43.7$$",
    ),
    "a hypothesis taken back": (
        3,
        "Suppose $\\gamma \\le 1/2$. Then $$V^\\pi \\le 2R_{\\max}.$$\nNow consider a general "
        "$\\gamma$. Then\n$$Q^\\pi \\le 2R_{\\max}.$$",
    ),
    "a count at the horizon": (1, "So $$\\sum_a \\Delta_a E[N_a(T)] \\le T \\min_a \\Delta_a.$$"),
    "arithmetic": (1, "In all, $0.1 + 0.2 = 0.4$."),
    "fixed numbers": (2, "Take $\\gamma = 0.9$.\nThen $\\frac{1}{(1-\\gamma)^2} = 10$."),
    "after a right step": (
        3,
        "Subtracting,\n$$V^* - V^\\pi \\ge 0$$\n$$V^* - V^\\pi \\le \\frac{R_{\\max}}{1-\\gamma}.$$",
    ),
    "not the goal": (3, "Prove that $V^\\pi \\le R_{\\max}$.\n\nWe have $$V^\\pi \\le \\max_{s,a} r(s,a).$$"),
}

DOUBTFUL = {
    "words not understood": r"Suppose the chain never leaves its first state. Then "
    r"$$V^\pi = \frac{r^\pi}{1-\gamma}.$$",
    "an opener never met": r"""Our house rule is $$\|r - \tilde r\|_\infty \le \varepsilon_r.$$
        Then $$\|r^\pi - \tilde r^\pi\|_\infty \le \varepsilon_r.$$""",
    "a condition with no cue": r"The job is done by $$2\exp(-2n\varepsilon^2) \le \delta.$$",
    "if we do something special": r"If we always stay put, then $$V^\pi = \frac{r^\pi}{1-\gamma}.$$",
    "a rule of choice": r"The learner plays $$A_t \in \arg\max_a \hat\mu_t(a).$$",
    "a false reason": r"Because $V^\pi(s) = \max_a Q^\pi(s,a)$, we get $A^\pi(s,a) \le 0$.",
    "a count tied to nothing": r"Hence $$\Pr(|\hat\mu_a - \mu_a| > 1/2) \le 2e^{-n/2}.$$",
    "some constant": r"There is a constant $C$ with this property. Then $$\log(1 + n) \le C n.$$",
    "lapsed case": "Let $x \\in \\mathbb R$, so $x^2 \\ge 0$. If $x \\ge 1$, then $x "
    "> 0$.\n\nWe also get $x^2 \\ge x$.",
    "unit rewards taken for granted": r"Summing the series, $$V^\pi(s) \le \frac{1}{1-\gamma}.$$",
    "unreadable hypothesis": "Setting: algebra\n\nLet $x > 0$. Assume $x \\heartsuit "
    "1 = 2$. Then $$x^2 \\ge x.$$",
    "contradictory hypotheses": "Setting: algebra\n\nLet $x > 1$. Assume $x < 0$. Then $$x^2 \\ge x.$$",
}


def checked(text):
    lines = "\n".join(line.strip() for line in text.split("\n"))
    return verify.check(lines + "\n", effort="quick", hints=False, prove=False)


@pytest.mark.parametrize("name", SOUND)
def test_sound_work_holds(name):
    (claim,) = checked(SOUND[name]).claims
    assert claim.verdict.stands, [(each.item.source, each.verdict, each.reason) for each in claim.relations]


@pytest.mark.parametrize("name", WRONG)
def test_the_first_wrong_step_is_found(name):
    line, text = WRONG[name]
    (claim,) = checked(text).claims
    assert [each.line for each in claim.steps if each.verdict == "refuted"] == [line]


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_step_that_another_reading_saves_is_undecided(name):
    (claim,) = checked(DOUBTFUL[name]).claims
    assert claim.verdict == "undecided"
    assert claim.steps[-1].verdict == "undecided"
    assert claim.steps[-1].reason


def test_an_error_carried_forward_is_told_from_a_new_one():
    text = r"Let $x > 0$. Then $$x^2 \ge x.$$ So $$x^2 + 1 \ge x + 1.$$ Also $$x^2 \ge 2x.$$"
    first, carried, new = checked("Setting: algebra\n\n" + text).claims[0].steps
    assert [each.verdict for each in (first, carried, new)] == ["refuted"] * 3
    assert (carried.carried_from, new.carried_from) == (first.item, None)


def test_a_claim_with_a_relation_passed_over_is_not_proved():
    text = "Setting: algebra\n\nSo $1 \\heartsuit 2 = 3$, and $$1 + 1 = 2.$$"
    (claim,) = verify.check(text, effort="quick").claims
    assert (claim.verdict, claim.checked, claim.checkable) == ("held", 1, 2)


@pytest.mark.parametrize(("value", "verdict"), [(20, "held"), (25, "refuted")])
def test_the_solution_of_an_example_is_put_into_its_equation(value, verdict):
    assert checked(f"State 1 gives $V^*(1) = 2 + 0.9 V^*(1) = {value}$.").verdict == verdict


def test_a_comment_overrides_the_reading():
    text = (
        "Let $x > 0$. <!-- verify: assume --> Then $x > 1$. <!-- verify: skip --> So $1 = 2$ and $x^2 > x$."
    )
    (claim,) = checked(text).claims
    assert [each.item.role for each in claim.relations] == [
        "hypothesis",
        "hypothesis",
        "mention",
        "assertion",
    ]
    assert claim.verdict.stands


def test_a_section_inherits_from_above_and_not_from_beside():
    text = "Setting: algebra\n\nLet $x > 0$.\n# A\nAssume $x > 1$.\n$$x^2 > x$$\n# B\n$$x^2 > x$$"
    assert [(each.argument.title, each.verdict) for each in checked(text).claims] == [
        ("A", "held"),
        ("B", "refuted"),
    ]


@pytest.mark.parametrize(
    ("text", "change"),
    [
        (r"Setting: mdp $$|V^\pi(s)| \le R_{\max}$$", "a factor of 1/(1 - γ) is missing"),
        (r"Setting: algebra $$\gamma^2 < \gamma$$", "the inequality is not strict"),
        (r"Setting: algebra $$\gamma^2 \ge \gamma$$", "the inequality goes the other way"),
    ],
)
def test_a_repair_is_offered(text, change):
    (step,) = verify.check(text.replace(" $$", "\n\n$$"), effort="quick").claims[0].steps
    assert step.repair.change == change

"""Random typed expressions, each with its text in random spellings. It shares no code with the reader."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from theorems.language import (
    Equal,
    Indicator,
    Max,
    Min,
    Number,
    Sum,
    Term,
    Variable,
    ceiling,
    exp,
    floor,
    inverse,
    larger,
    log,
    smaller,
    sqrt,
    transpose,
)
from theorems.language.operators import Op
from theorems.vocabulary import mdp
from theorems.vocabulary.common import A, S, a, a_next, delta, epsilon, gamma, n, s, s_next
from theorems.vocabulary.model import M, M_hat, M_tilde
from theorems.vocabulary.norms import identity, l1_norm, l2_norm, span, sup_norm

DECLARATIONS = r"x, y \in \mathbb R, \quad U, W \in \mathbb R^S"
x, y = Variable("x"), Variable("y")
U, W = Variable("U", mdp.PER_STATE), Variable("W", mdp.PER_STATE)

# How loosely a text binds. A part that is looser than its place allows gets brackets.
SUM, OPEN_ENDED, PRODUCT, POWER, ATOM = range(5)

_NAMES = {
    gamma: (r"\gamma", "γ", "gamma", r"{\gamma}"),
    delta: (r"\delta", "δ", "delta"),
    epsilon: (r"\epsilon", r"\varepsilon", "ε", "ϵ", "eps"),
    mdp.eps_r: (r"\epsilon_r", r"\varepsilon_{r}", "eps_r", "ε_r"),
    mdp.R_max: (r"R_{\max}", r"R_\text{max}", r"R_{\mathrm{max}}", "R_max", "Rmax"),
    S: ("S", r"|\mathcal S|", r"\mathrm{S}", r"\lvert \mathcal{S} \rvert"),
    A: ("A", r"|\mathcal{A}|", "|𝒜|"),
    n: ("n",),
    x: ("x", r"{\color{red} x}", "𝑥"),
    y: ("y", r"\textcolor{blue}{y}"),
    U: ("U", r"\mathbf{U}"),
    W: ("W", r"\boldsymbol W"),
    s: ("s",),
    s_next: ("s'", r"s^\prime", "s′"),
    a: ("a",),
    a_next: ("a'", r"a^{\prime}"),
    mdp.pi: (r"\pi", "π", "pi"),
    mdp.pi_prime: (r"\pi'", "π′", r"\pi^\prime"),
    mdp.pi_b: (r"\pi_b", "pi_b"),
}
_ACCENTS = {
    M: ("#",),
    M_hat: (r"\hat #", r"\widehat{#}", "#\u0302", "#_hat"),
    M_tilde: (r"\tilde #", r"\widetilde{#}", "#\u0303", "#_tilde"),
}
_BRACKETS = ("(#)", r"\left(#\right)", r"\big(#\big)", "[#]", r"\Bigl[#\Bigr]", r"\left\{#\right\}")
_SIGNS: dict[Callable[[Term, Term], Term], tuple[str, ...]] = {
    Term.__le__: (r"\le", r"\leq", "≤", "<=", r"\overset{(i)}{\le}", r"&\leqslant"),
    Term.__ge__: (r"\ge", r"\geq", "≥", ">="),
    Term.__lt__: ("<", r"\lt"),
    Equal: ("=", "&=", r"\stackrel{\text{(a)}}{=}"),
}
_ENDINGS = ("", ".", r"\,,", r"\label{eq:1}", r"\quad \text{(by Jensen)}", r"\qquad \blacksquare", r"\tag{2}")


@dataclass(frozen=True)
class Written:
    term: Term
    text: str
    binding: int = ATOM


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)

    def relation(self, depth: int = 3) -> Written:
        make = self.random.choice((self.number, self.number, self.vector))
        left, right, compare = make(depth), make(depth), self.random.choice(list(_SIGNS))
        if compare is Equal and left.term.label is Op.ENTRY:
            # An equation for a policy's entry is a definition.
            compare = Term.__le__
        sign, ending = self.random.choice(_SIGNS[compare]), self.random.choice(_ENDINGS)
        return Written(compare(left.term, right.term), f"{left.text} {sign} {right.text} {ending}")

    def number(self, depth: int) -> Written:
        if depth <= 0:
            return self.random.choice((self._numeral, self._scalar, self._scalar))()
        kinds = (self._sum, self._product, self._quotient, self._power, self._function, self._fold)
        return self.random.choice((*kinds, self._entry, self._of_vectors))(depth - 1)

    def vector(self, depth: int) -> Written:
        model, policy = self.random.choice(list(_ACCENTS)), self._name(mdp.pi, mdp.pi_prime, mdp.pi_b)
        option = self.random.randrange(9 if depth > 0 else 4)
        if option == 0:
            return self._name(U, W)
        if option == 1:
            return self._make(
                model.V(policy.term), ("#1^{#2}", "#1_{#2}"), self._accented(model, "Vv"), policy
            )
        if option == 2:
            return self._make(
                model.V_star, ("#1^*", r"#1^{\star}", "#1_*", r"#1^\ast"), self._accented(model, "Vv")
            )
        if option == 3:
            return self._make(
                model.r_(policy.term), ("#1^{#2}", "#1_{#2}"), self._accented(model, "r"), policy
            )
        inner = self.vector(depth - 1)
        if option == 4:
            other = self.vector(depth - 1)
            return self._make(
                inner.term - other.term, ("#1 - #2", "#1−#2"), inner, self._at(other, PRODUCT), binding=SUM
            )
        inner = self._at(inner, ATOM)
        if option == 5:
            factor = self._at(self.number(depth - 1), POWER)
            return self._make(
                factor.term * inner.term, ("#1 #2", r"#1\,#2", r"#1 \cdot #2"), factor, inner, binding=PRODUCT
            )
        if option == 6:
            spellings = (r"\mathcal T^{#1} #2", r"T_{#1} #2", r"\mathcal{T}^{#1}(#2)")
            return self._make(M.T(policy.term, inner.term), spellings, policy, inner, binding=PRODUCT)
        if option == 7:
            return self._make(
                M.T_star(inner.term), (r"\mathcal T^* #1", "T #1", r"𝒯^\star #1"), inner, binding=PRODUCT
            )
        chain = self._make(model.P_(policy.term), ("#1^{#2}", "#1_{#2}"), self._accented(model, "P"), policy)
        resolvent = inverse(identity() - gamma * chain.term)
        if self.random.random() < 0.5:
            return self._make(chain.term @ inner.term, ("#1 #2",), chain, inner, binding=PRODUCT)
        spellings = (r"(I - \gamma #1)^{-1} #2", "(I - gamma #1)^(-1) #2", "(I − γ #1)⁻¹ #2")
        return self._make(resolvent @ inner.term, spellings, chain, inner, binding=PRODUCT)

    def _make(self, term: Term, spellings: tuple[str, ...], *parts: Written, binding: int = ATOM) -> Written:
        text = re.sub(r"#(\d)", lambda slot: parts[int(slot[1]) - 1].text, self.random.choice(spellings))
        return Written(term, text, binding)

    def _at(self, part: Written, needs: int) -> Written:
        if part.binding >= needs:
            return part
        return Written(part.term, self.random.choice(_BRACKETS).replace("#", part.text))

    def _name(self, *variables: Variable) -> Written:
        variable = self.random.choice(variables)
        return Written(variable, self.random.choice(_NAMES[variable]))

    def _accented(self, model: object, letters: str) -> Written:
        spellings = next(each for known, each in _ACCENTS.items() if known is model)
        return Written(Number(0), self.random.choice(spellings).replace("#", self.random.choice(letters)))

    def _scalar(self) -> Written:
        return self._name(gamma, delta, epsilon, mdp.eps_r, mdp.R_max, S, A, n, x, y)

    def _numeral(self) -> Written:
        text = self.random.choice(("2", "3", "10", "0.5", "0.05", "1.96"))
        return Written(Number(Fraction(text)), text)

    def _sum(self, depth: int) -> Written:
        left, right = self.number(depth), self._at(self.number(depth), OPEN_ENDED)
        if self.random.random() < 0.5:
            spellings = ("#1 + #2", "#1+#2", r"#1 + \underbrace{#2}_{\text{this}}", r"#1 \\ &\quad + #2")
            return self._make(
                left.term + right.term, spellings[: 4 if depth == 2 else 3], left, right, binding=SUM
            )
        return self._make(left.term - right.term, ("#1 - #2", "#1 − #2"), left, right, binding=SUM)

    def _product(self, depth: int) -> Written:
        left, right = self._at(self.number(depth), PRODUCT), self._at(self.number(depth), OPEN_ENDED)
        spellings = (r"#1 \cdot #2", r"#1 \times #2", "#1 * #2", "#1·#2", "#1 #2", r"#1\,#2")
        is_digit = re.match(r"[\d.]", right.text)
        return self._make(
            left.term * right.term,
            spellings[: 4 if is_digit else 6],
            left,
            right,
            binding=min(right.binding, PRODUCT),
        )

    def _quotient(self, depth: int) -> Written:
        top, bottom = self.number(depth), self.number(depth)
        if self.random.random() < 0.7:
            return self._make(
                top.term / bottom.term,
                (r"\frac{#1}{#2}", r"\dfrac{#1}{#2}", r"{#1 \over #2}"),
                top,
                bottom,
                binding=POWER,
            )
        parts = (self._at(top, PRODUCT), self._at(bottom, POWER))
        return self._make(top.term / bottom.term, ("(#1/#2)", "(#1 / #2)"), *parts)

    def _power(self, depth: int) -> Written:
        base, power = self._at(self.number(depth), ATOM), self.number(depth - 1)
        if base.term.label is Op.EXP or base.text.endswith("'"):
            return base
        return self._make(base.term**power.term, ("#1^{#2}", "#1^(#2)"), base, power, binding=POWER)

    def _function(self, depth: int) -> Written:
        inner, other = self.number(depth), self.number(depth - 1)
        if inner.term in (S, A) or inner.term.label is Op.ABS:
            # |S| is the number of states, and ||x|| a norm.
            return inner
        term, spellings = self.random.choice(
            [
                (sqrt(inner.term), (r"\sqrt{#1}", "sqrt(#1)", "√(#1)")),
                (log(inner.term), (r"\log(#1)", r"\ln\left(#1\right)", "log(#1)", r"\log{(#1)}")),
                (exp(inner.term), (r"\exp(#1)", r"\exp\{#1\}", "exp(#1)", r"(\mathrm e^{#1})")),
                (abs(inner.term), ("|#1|", r"\lvert #1 \rvert", r"\left|#1\right|", "abs(#1)")),
                (floor(inner.term), (r"\lfloor #1 \rfloor", "⌊#1⌋", "floor(#1)")),
                (ceiling(inner.term), (r"\left\lceil #1 \right\rceil", "⌈#1⌉")),
                (larger(inner.term, other.term), (r"\max\{#1, #2\}", "max(#1, #2)", "max{#1, #2}")),
                (smaller(inner.term, other.term), (r"\min\left(#1, #2\right)", r"((#1) \wedge (#2))")),
                (
                    Indicator(inner.term <= other.term),
                    (
                        r"\mathbf 1\{#1 \le #2\}",
                        r"\mathbb I(#1 \leq #2)",
                        "1[#1 <= #2]",
                        r"\mathbb{1}_{\{#1 \le #2\}}",
                    ),
                ),
            ]
        )
        return self._make(
            term, spellings, inner, other, binding=POWER if "_{\\{" in "".join(spellings) else ATOM
        )

    def _fold(self, depth: int) -> Written:
        index, body = self._name(s, s_next, a, a_next), self._at(self.number(depth), OPEN_ENDED)
        assert isinstance(index.term, Variable)
        whole = r"\mathcal S" if index.term in (s, s_next) else r"\mathcal{A}"
        fold, words = self.random.choice(
            [
                (Sum, (r"\sum", "sum", "∑", r"\sum\limits")),
                (Max, (r"\max", "max", r"\sup")),
                (Min, (r"\min",)),
            ]
        )
        word = self.random.choice(words)
        spellings = (f"{word}_{{#1}} #2", rf"{word}_{{#1 \in {whole}}} #2", rf"\underset{{#1}}{{{word}}} #2")
        return self._make(fold(index.term, body.term), spellings, index, body, binding=OPEN_ENDED)

    def _entry(self, depth: int) -> Written:
        state, action, after = self._name(s, s_next), self._name(a, a_next), self._name(s, s_next)
        model, option = self.random.choice(list(_ACCENTS)), self.random.randrange(4)
        if option == 0:
            spellings = (r"#1(#4 \mid #2, #3)", "#1(#4|#2,#3)", "#1(#2, #3, #4)", "#1_{#3}(#2, #4)")
            term = model.P[state.term, action.term, after.term]
            return self._make(term, spellings, self._accented(model, "Pp"), state, action, after)
        if option == 1:
            term = model.r[state.term, action.term]
            return self._make(term, ("#1(#2, #3)", "#1_{#3}(#2)"), self._accented(model, "rR"), state, action)
        if option == 2:
            policy = self._name(mdp.pi, mdp.pi_prime, mdp.pi_b)
            return self._make(
                policy.term[state.term, action.term],
                (r"#1(#3 \mid #2)", r"#1(#3\vert #2)", "#1(#2, #3)"),
                policy,
                state,
                action,
            )
        vector = self._at(self.vector(depth), ATOM)
        return self._make(vector.term[state.term], ("#1(#2)", r"#1\left(#2\right)"), vector, state)

    def _of_vectors(self, depth: int) -> Written:
        first, second = self.vector(depth), self.vector(depth - 1)
        term, spellings = self.random.choice(
            [
                (
                    sup_norm(first.term),
                    (r"\|#1\|_\infty", "||#1||_inf", "‖#1‖_∞", r"\left\lVert #1 \right\rVert_{\infty}"),
                ),
                (l1_norm(first.term), (r"\|#1\|_1", "||#1||_1", "‖#1‖₁", r"\Vert #1 \Vert_{1}")),
                (l2_norm(first.term), (r"\|#1\|_2", r"\big\|#1\big\|_2")),
                (span(first.term), (r"\operatorname{span}(#1)", "span(#1)", r"\text{span}(#1)")),
                (first.term @ second.term, (r"\langle #1, #2 \rangle", "⟨#1, #2⟩")),
                (transpose(first.term) @ second.term, (r"((#1)^\top (#2))", "((#1)^T (#2))")),
            ]
        )
        return self._make(term, spellings, first, second)


def shape(term: Term) -> object:
    """The tree, less the grouping of a product's factors, which writing does not show."""

    def factors(part: Term) -> list[object]:
        is_product = part.label in (Op.MULTIPLY, Op.MATMUL)
        return [each for arg in part.args for each in factors(arg)] if is_product else [shape(part)]

    if term.label in (Op.MULTIPLY, Op.MATMUL):
        return ("product", *factors(term))
    if isinstance(term, Number) and term.label.denominator == 2:
        return shape(Number(term.label.numerator) / 2)
    return (term.label, *map(shape, term.args))

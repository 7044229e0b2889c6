"""Short names for the quantities of one discounted MDP, so that a statement reads like its formula."""

from dataclasses import dataclass

from theorems.language import Term
from theorems.vocabulary import mdp, optimal
from theorems.vocabulary.common import gamma


@dataclass(frozen=True)
class Model:
    """With `M = Model(P, r)`, `M.V(pi)` is V^π and `M.T_star(U)` is T*U, for a V or a Q."""

    P: Term
    r: Term
    gamma: Term = gamma
    rho: Term = mdp.rho

    def P_(self, pi: Term) -> Term:
        return mdp.policy_transitions(self.P, pi)

    def r_(self, pi: Term) -> Term:
        return mdp.policy_rewards(self.r, pi)

    def V(self, pi: Term) -> Term:
        return mdp.value(self.P, self.r, pi, self.gamma)

    def Q(self, pi: Term) -> Term:
        return mdp.q_value(self.P, self.r, pi, self.gamma)

    def A(self, pi: Term) -> Term:
        return mdp.advantage(self.P, self.r, pi, self.gamma)

    def J(self, pi: Term) -> Term:
        return mdp.expected_return(self.P, self.r, pi, self.gamma, self.rho)

    def d(self, pi: Term) -> Term:
        """The occupancy of pairs."""
        return mdp.occupancy(self.P, pi, self.gamma, self.rho)

    def d_states(self, pi: Term) -> Term:
        return mdp.state_occupancy(self.P, pi, self.gamma, self.rho)

    def T(self, pi: Term, x: Term) -> Term:
        operator = mdp.bellman_policy if x.type.rank == 1 else mdp.bellman_policy_q
        return operator(self.P, self.r, pi, self.gamma, x)

    def T_star(self, x: Term) -> Term:
        operator = mdp.bellman_optimal if x.type.rank == 1 else mdp.bellman_optimal_q
        return operator(self.P, self.r, self.gamma, x)

    def greedy(self, x: Term) -> Term:
        """The greedy policy for a Q, or for a V after one step of lookahead."""
        return optimal.greedy(self.r + self.gamma * (self.P @ x) if x.type.rank == 1 else x)

    @property
    def V_star(self) -> Term:
        return optimal.optimal_value(self.P, self.r, self.gamma)

    @property
    def Q_star(self) -> Term:
        return optimal.optimal_q(self.P, self.r, self.gamma)

    @property
    def pi_star(self) -> Term:
        return optimal.optimal_policy(self.P, self.r, self.gamma)


M = Model(mdp.P, mdp.r)
M_tilde = Model(mdp.P_tilde, mdp.r_tilde)
M_hat = Model(mdp.P_hat, mdp.r_hat)

"""In a setting with random data: the data, and the parameters of their law."""

from theorems.vocabulary import bandits, mdp, samples

DATA = {
    "samples": (samples.X, samples.mu, samples.sigma2, samples.foreseen),
    "generative": (samples.r_hat, samples.P_hat, samples.reward, samples.N, mdp.r, mdp.P),
    "bandit": (bandits.chosen, bandits.received, bandits.offered, bandits.means, bandits.exploration),
}

"""Statements of the main text that fail as printed. Each is expected to be refuted, by a witness that is computed."""

from functools import partial

from proofs_numeric.claim import Claim, Method, Origin
from proofs_numeric.errata.bowtie_sets import check_convexity, check_distributions, check_initial_set, check_recursion
from proofs_numeric.errata.hypotheses import check_hidden_constant, check_nonempty, check_norm_bound, check_rate
from proofs_numeric.errata.pythagorean import check_pythagorean
from proofs_numeric.outcome import Verdict

_erratum = partial(
    Claim,
    origin=Origin.PRINTED,
    method=Method.EXACT,
    expected=Verdict.REFUTED,
    why_no_control="The printed statement is itself the wrong variant.",
)

CLAIMS = [
    _erratum(
        id="errata.convexity",
        title="Eq. (4) is a convex program",
        paper="Eq. (3), Eq. (4)",
        statement=r"$\Delta(\mathcal{P}_k)$ is convex, as the standard mirror descent to which Section 4.2 appeals "
        "requires. Our repair gives each row its own parameter.",
        check=check_convexity,
        set="shared",
    ),
    _erratum(
        id="errata.pythagorean",
        title="The projection brings every comparator closer",
        paper="Eq. (4), Theorem 1",
        statement=r"For $q^* \in \Delta(P)$, $D_F(q^*, \hat q_{k+1}) \le D_F(q^*, \tilde q_{k+1})$: the step by which "
        "mirror descent controls REG. Its failure breaks the standard proof, and does not show Theorem 1 to be false.",
        check=check_pythagorean,
        set="shared",
    ),
    _erratum(
        id="errata.recursion_is_exact",
        title="Comp-UOB computes the upper occupancy bound",
        paper="Section 4.2, line 12",
        statement=r"Comp-UOB returns $u_k(s,a) = \max_{P \in \mathcal{P}_k} q^{P,\pi_k}(s,a)$. Over Eq. (3) it "
        "returns an upper bound on that, which is all that the analysis needs.",
        check=check_recursion,
        set="shared",
    ),
    _erratum(
        id="errata.initial_set",
        title="Line 2 agrees with Eq. (3)",
        paper="line 2, Eq. (3)",
        statement=r"Line 2's $\mathcal{P}_1$, all transition functions, is the set that Eq. (3) gives for $k = 1$. "
        "We follow line 2.",
        check=check_initial_set,
        set="shared",
    ),
    _erratum(
        id="errata.distributions",
        title="Eq. (3) holds transition functions only",
        paper="Eq. (3)",
        statement=r"Every member of $\mathcal{P}_k$ has rows that are distributions. We add that as a condition.",
        check=check_distributions,
        set="shared",
    ),
    _erratum(
        id="errata.nonempty",
        title="Line 15 always has a solution",
        paper="Eq. (3), line 15",
        statement=r"$\mathcal{P}_{k+1}$ always holds a transition function. This fails only outside Lemma 1's event, "
        "and the reference then raises an error.",
        check=check_nonempty,
    ),
    _erratum(
        id="errata.hidden_constant",
        title="Lemma 2's constant is absolute",
        paper="Lemma 2",
        statement=r"For all $\lambda \ge \delta$ the sum in Lemma 2 is at most $C d S^2 \sqrt{K} \ln^2(K/\delta)$, "
        r"with one constant $C$. It is true if $C$ may depend on $B$ and $\lambda$.",
        method=Method.SYMBOLIC,
        check=check_hidden_constant,
    ),
    _erratum(
        id="errata.lower_bound_rate",
        title="Theorem 2 holds whenever 2K ≥ d",
        paper="Theorem 2",
        statement=r"Under the printed hypotheses the regret is $\Omega(dH\sqrt{K})$, with one constant for all $d$ "
        r"and $K$. That needs $K$ of the order of $d^2$ at least.",
        method=Method.SYMBOLIC,
        check=check_rate,
    ),
    _erratum(
        id="errata.lower_bound_norm",
        title="Theorem 2's MDP exists for every B that it admits",
        paper="Theorem 2, Definition 1",
        statement=r"For $B \ge d/\sqrt{48K}$ there is a $B$-bounded linear mixture MDP. There is none for $B < 1$.",
        method=Method.SYMBOLIC,
        check=check_norm_bound,
    ),
]

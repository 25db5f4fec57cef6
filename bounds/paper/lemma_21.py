"""Lemma 21: a neuron moves no farther than the summed training risk allows."""

from lemmacheck.bounds.claim import Claim

lemma = Claim("lemma-21", "Each neuron moves little", show="drift <= eta*risk_sum/sqrt(m)")

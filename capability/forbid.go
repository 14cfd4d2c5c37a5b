package capability

// Forbid makes the verdict for c Never until the gate closes, whatever the policy says. source and reason appear in refusals.
func (g *Gate) Forbid(c Capability, source, reason string) {
	g.forbidden.Store(c, Decision{Verdict: Never, Source: source, Reason: reason})
}

// decideByPolicy returns the policy's decision, unless Forbid has overridden it.
func (g *Gate) decideByPolicy(r Request) Decision {
	if d, isForbidden := g.forbidden.Load(r.Capability); isForbidden {
		return d.(Decision)
	}
	return g.config.Policy.Decide(r)
}

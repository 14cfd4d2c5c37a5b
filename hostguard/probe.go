package hostguard

import (
	"crypto/rand"
	"strings"
)

// VerifyClient reports whether a client uses this proxy. It calls request with a
// unique URL that cannot be resolved; request must return once the client's attempt
// to fetch it has failed.
func (p *Proxy) VerifyClient(request func(probeURL string) error) (usesProxy bool, err error) {
	host := strings.ToLower(rand.Text()) + ".probe.glass.invalid"
	p.pendingProbes.Store(host, nil)
	err = request("http://" + host + "/")
	_, isPending := p.pendingProbes.LoadAndDelete(host)
	return !isPending, err
}

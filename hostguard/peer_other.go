//go:build !linux

package hostguard

import (
	"errors"
	"net/netip"
)

func lookupSocketUID(_, _ netip.AddrPort) (int, error) { return 0, errors.ErrUnsupported }

package secret

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
)

// minCodeLifetime is the time that a code must have left, so that the caller can submit it.
const minCodeLifetime = 8 * time.Second

// A totpKey is the parameters of RFC 6238.
type totpKey struct {
	base32Key string
	options   totp.ValidateOpts
}

// parseTOTPKey parses a Base32 key or an otpauth:// URI. Its errors quote no part of text.
func parseTOTPKey(text string) (totpKey, error) {
	key := totpKey{text, totp.ValidateOpts{Period: 30, Digits: otp.DigitsSix}}
	if u, err := url.Parse(strings.TrimSpace(text)); err == nil && u.Scheme == "otpauth" {
		uri, err := otp.NewKeyFromURL(u.String())
		if err != nil || !strings.EqualFold(uri.Type(), "totp") {
			return key, errors.New("its otpauth:// URI must have the type totp")
		}
		key = totpKey{uri.Secret(), totp.ValidateOpts{Period: uint(uri.Period()), Digits: uri.Digits(), Algorithm: uri.Algorithm(), Encoder: uri.Encoder()}}
		if algorithm := cmp.Or(u.Query().Get("algorithm"), "SHA1"); !strings.EqualFold(algorithm, uri.Algorithm().String()) {
			return key, errors.New("the algorithm of its otpauth:// URI must be SHA1, SHA256 or SHA512")
		}
		if o := key.options; o.Period == 0 || o.Period > 3600 || o.Digits < 5 || o.Digits > 10 {
			return key, errors.New("its otpauth:// URI must have a period from 1 to 3600 and from 5 to 10 digits")
		}
	}
	// Sites show a key in groups.
	key.base32Key = strings.TrimRight(strings.Join(strings.Fields(strings.ReplaceAll(key.base32Key, "-", " ")), ""), "=")
	const minKeyLength = 16 // 80 bits, the shortest in common use
	if _, err := key.generateCode(time.Now()); err != nil || len(key.base32Key) < minKeyLength {
		return key, fmt.Errorf("expected a Base32 key of at least %d characters (A-Z and 2-7), or an otpauth:// URI", minKeyLength)
	}
	return key, nil
}

func (k totpKey) generateCode(now time.Time) (string, error) {
	return totp.GenerateCodeCustom(k.base32Key, now, k.options)
}

// computeDelay returns how long to wait from now for a code that is not about to expire.
func (k totpKey) computeDelay(now time.Time) time.Duration {
	period := time.Duration(k.options.Period) * time.Second
	if remaining := period - time.Duration(now.UnixNano())%period; remaining < min(minCodeLifetime, period/2) {
		return remaining
	}
	return 0
}

// PrepareTOTP checks that the secret name holds a TOTP key, and waits until its code is not about to expire.
// The result returns the current code, if it may be sent to origin. That code is then masked and bound like the secret.
func (v *Vault) PrepareTOTP(ctx context.Context, name string) (getCode func(origin string) (string, error), err error) {
	if err := v.Check(name); err != nil {
		return nil, err
	}
	key, err := parseTOTPKey(v.secrets[name].value)
	if err != nil {
		return nil, fmt.Errorf("the secret %s is not a TOTP key: %w", name, err)
	}
	waitForCode := func() error {
		select {
		case <-time.After(key.computeDelay(time.Now())):
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	// The first wait does not count against the action's timeout. The second is for a field that appears late.
	return func(origin string) (string, error) {
		if err := v.checkOrigin(name, origin); err != nil {
			return "", err
		}
		if err := waitForCode(); err != nil {
			return "", err
		}
		code, err := key.generateCode(time.Now())
		v.redactor.AddSecret(code, name)
		return code, err
	}, waitForCode()
}

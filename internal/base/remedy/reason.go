package remedy

// The reason codes. They are stable: add codes, and never change one.
// The reference lists each code with its comment.
const (
	Failed            = "failed"              // a failure with no more specific code
	Interrupted       = "interrupted"         // a signal or the caller cancelled the call
	Timeout           = "timeout"             // the call did not finish within its timeout
	LimitExceeded     = "limit_exceeded"      // a page, file or result is larger than its limit
	FileError         = "file_error"          // a local file cannot be read or written
	ChromeNotFound    = "chrome_not_found"    // no suitable Chrome is installed
	ChromeUnsupported = "chrome_unsupported"  // Chrome is older than the minimum version
	LaunchFailed      = "launch_failed"       // Chrome did not start, or cannot be attached to
	SandboxFailed     = "sandbox_unavailable" // Chrome's sandbox cannot start on this system
	GuardUnverified   = "guard_unverified"    // Chrome's traffic does not reach the host guard
	ProfileInUse      = "profile_in_use"      // another process holds the profile
	BrowserClosed     = "browser_closed"      // Chrome exited or crashed
	PageClosed        = "page_closed"         // the tab closed during the call
	PageCrashed       = "page_crashed"        // the tab's renderer crashed
	SessionEnded      = "session_ended"       // the named session is no longer running
	PersonHasControl  = "person_has_control"  // a person has taken over the session in the dashboard

	ConnectionFailed = "connection_failed"       // a DNS lookup or a connection failed
	CertificateError = "certificate_error"       // the server's TLS certificate is not trusted
	AuthRequired     = "authentication_required" // the server requires HTTP authentication
	NavigationFailed = "navigation_failed"       // the page did not load for another reason

	TargetNotFound      = "target_not_found"      // no element matches the target
	TargetAmbiguous     = "target_ambiguous"      // several elements match the target
	TargetNotActionable = "target_not_actionable" // the element is hidden, disabled, covered or moving
	StaleRef            = "stale_ref"             // the ref's element is no longer in the page
	DialogOpen          = "dialog_open"           // a JavaScript dialog blocks the page
	PostconditionFailed = "postcondition_failed"  // the action's effect was not observed
	AssertionFailed     = "assertion_failed"      // an expectation or a data assertion does not hold
	ScriptError         = "script_error"          // the caller's JavaScript threw an exception

	InvalidUsage    = "invalid_usage"    // a command, flag or argument is invalid
	InvalidConfig   = "invalid_config"   // the policy or the network settings are invalid
	InvalidSelector = "invalid_selector" // a selector does not parse

	HostBlocked          = "host_blocked"          // the policy does not allow the host
	PrivateAddress       = "private_address"       // the host resolves to an address that is not public
	CapabilityDenied     = "capability_denied"     // the policy, a hook or a person denied the capability
	RobotsDisallowed     = "robots_disallowed"     // robots.txt disallows the URL
	RateLimited          = "rate_limited"          // the session reached a limit of the policy
	Stopped              = "stopped"               // the kill switch is engaged
	SecretBlocked        = "secret_blocked"        // a secret would go to an origin that it is not bound to
	ConfirmationRequired = "confirmation_required" // the request needs a person's confirmation
)

package page

// Cause is why a page never arrived.
type Cause string

// The causes. A blocked result's reason starts with one of them.
const (
	Challenge      Cause = "challenge"
	Login          Cause = "login"
	RateLimit      Cause = "rate_limit"
	Consent        Cause = "consent"
	ErrorPage      Cause = "error_page"
	Shell          Cause = "shell"
	Robots         Cause = "robots"
	Unreachable    Cause = "unreachable"
	PrivateAddress Cause = "private_address"
	TooLarge       Cause = "too_large"
	CircuitOpen    Cause = "circuit_open"
)

// Blocked is the error for a page that never arrived, or for a wall that came in its place.
type Blocked struct {
	Cause  Cause
	Detail string
	Err    error // the underlying error, if there is one
}

func (b *Blocked) Error() string { return string(b.Cause) + ": " + b.Detail }

func (b *Blocked) Unwrap() error { return b.Err }

package secret

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
)

// credentials match a text in lower case. Every match holds one of the marks, which spare most texts the pattern:
// it is slow on the large bodies that a failed sync searches for secrets.
var credentials = []struct {
	marks   []string
	pattern *regexp.Regexp
}{
	{[]string{"key", "passw", "pwd", "secret", "token", "signature"}, regexp.MustCompile(
		`(key|passw(or)?d|pwd|secret|token|signature)"?\s*(=|":)|private key( block)?-----|` +
			`(^|\s)--?[\w-]*(password|secret|token|(api|account|access)-?key)\s+[^\s-]|(password|-key|-token):[ \t]*\S`)},
	{[]string{"sig=", "code="}, regexp.MustCompile(`(^|[?&])sig=|[?&]code=`)},
	{[]string{"@"}, regexp.MustCompile(`://[^/\s]*:[^/\s]*@`)},
	{[]string{"authorization"}, regexp.MustCompile(`authorization["']?\s*[:=]\s*["']?\w`)},
	{[]string{"bearer"}, regexp.MustCompile(`^\s*bearer\s+[\w.~+/=-]+\s*$|\bbearer\s+[\w.~+/=-]{16}`)},
	{[]string{"sharedkey"}, regexp.MustCompile(`\bsharedkey(lite)? \w+:\S`)},
	// A JSON Web Token, and the tokens whose issuers give them a prefix.
	{[]string{"eyj"}, regexp.MustCompile(`\beyj[\w-]{8,}\.[\w-]{2,}\.`)},
	{[]string{"ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xox"}, regexp.MustCompile(`\b(gh[posu]_|github_pat_|glpat-|xox[abp]-)[\w-]{16}`)},
	// Whoever knows the URL of one of these webhooks can call it.
	{[]string{"hook"}, regexp.MustCompile(`hooks\.slack\.com/\w+/\w|office(365)?\.com/webhook\w*/\w|discord(app)?\.com/api/webhooks/\w`)},
}

var basicScheme = regexp.MustCompile(`(?i)\bbasic\s+([a-z0-9+/]{4,})`)

// HasCredential reports whether text holds a private key, a token, the value of an Authorization header,
// or a credential within a connection string, a command line or a URL.
func HasCredential(text string) bool {
	lower := strings.ToLower(text)
	for _, c := range credentials {
		if slices.ContainsFunc(c.marks, func(mark string) bool { return strings.Contains(lower, mark) }) && c.pattern.MatchString(lower) {
			return true
		}
	}
	// Only what follows the word tells "Basic dXNlcjpwdw==" from "Basic tier".
	return strings.Contains(lower, "basic") && slices.ContainsFunc(basicScheme.FindAllStringSubmatch(text, -1), func(match []string) bool {
		login, err := base64.RawStdEncoding.DecodeString(match[1])
		return err == nil && bytes.Contains(login, []byte(":")) && !bytes.ContainsFunc(login, func(r rune) bool { return r < ' ' || r > '~' })
	})
}

var public = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
	// The values of switches such as passwordAuth.
	`enabled|disabled|true|false|none|required|optional`,
	// References: to Key Vault, to a parameter of a workflow or a template, and to a named value of API Management.
	`https://[\w-]+\.(vault|managedhsm)\.[\w.]+(:443)?(/[\w/-]*)?|@microsoft\.keyvault\([^()]*\)`,
	`(@\{?|\[)parameters\('[^']*'\)[}\]]?|\{\{[\w.-]+\}\}`,
	// Public keys.
	`(ssh-(rsa|dss|ed25519)|ecdsa-sha2-\w+) \S+( [^\n]*)?\s*|-----begin (rsa )?public key-----[^-]*-----end (rsa )?public key-----\s*`,
}, "|") + `)$`)

// tokenService matches the URL at which OAuth clients ask for a token.
var tokenService = regexp.MustCompile(`(?i)^https://[\w.:-]+/([\w.{}-]+/)*(access_?)?token/?$`)

// isPublic reports whether a text is plainly no secret, whatever its name suggests.
func isPublic(text string) bool { return IsID(text) || public.MatchString(text) }

// IsID reports whether text is an ARM ID.
func IsID(text string) bool {
	const prefix = "/subscriptions/"
	return strings.EqualFold(text[:min(len(text), len(prefix))], prefix)
}

// stars is the least that masks a secret. Fewer are a wildcard.
const stars = "***"

// IsMask reports whether a text in the place of a secret is only what Azure shows instead of it.
func IsMask(text string) bool {
	return strings.Trim(text, "*") == "" || strings.Contains(text, stars) || strings.EqualFold(strings.Trim(text, "<>[]"), "redacted")
}

// IsStars reports whether a text is a mask wherever it is.
func IsStars(text string) bool { return len(text) >= len(stars) && strings.Trim(text, "*") == "" }

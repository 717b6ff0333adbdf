package secret

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// meaning is what a name says of the value that it holds.
type meaning uint8

const (
	// silent names, such as value, leave it to the name above them.
	silent meaning = iota
	telling
	harmless
	// address names, such as SECRET_URL, may say where a secret is, or that the URL itself is one. The text decides.
	address
)

const secretID = "secret id"

// These match a name as spell writes it.
var (
	sureWord = regexp.MustCompile(`pass ?w(or)?d|pass ?phrase|pwd|secret|token|credential|connection ?string|conn ?str\b|` +
		`(api|access|private|account|shared|master) ?key|sas$|\b(pass|pat|psk|pfx|pfx blob|keytab|kube ?config|secure value|auth(orization)? code)$`)
	// bareKey is a secret unless it names a tag, where only the keys of keyInTag are.
	bareKey  = regexp.MustCompile(`keys?$`)
	keyInTag = regexp.MustCompile(`\b(primary|secondary|admin|storage|subscription|license|encryption|signing|ssh|auth|app|client|function|host) ?keys?$`)
	// lastWordAddress makes an address of a name that has a sure word in it.
	lastWordAddress = regexp.MustCompile(`\b(uri|url|href|endpoint)s?$`)
	// signedURL and header are secrets in spite of their last word. A header counts only as a value's own name.
	signedURL = regexp.MustCompile(`sas ?ur[il]$`)
	header    = regexp.MustCompile(`\b(authorization|cookie)$`)
	// otherKey is a key or a token that unlocks nothing.
	otherKey = regexp.MustCompile(`\b(public( signing| ssh| rsa)?|pub|authorized|partition|shard|row|unique|sort|foreign|tag|label|object|subject|` +
		`low|high|parameter|roles|type|checkpoint|kms|customer managed) ?keys?$|\bcache keys$|^(creation|client request) token$`)
	// aboutSecret is a last word that makes a name a reference to a secret, or a setting of one, as in secretName.
	aboutSecret = regexp.MustCompile(`names?$|\b(id|identifier|ref|reference|uri|url|href|arn|endpoint|path|location|directory|namespace|alias|store|` +
		`version|type|kind|mode|method|scheme|algorithm|format|status|action|policy|permission|issuer|audience|thumbprint|` +
		`expiry|expiration|time|date|lifetime|ttl|seconds|minute|hour|day|length|size|count|limit|enabled|required)s?$`)
	// besideSecret is a last word for what accompanies a secret, as in credentials.server. It does not excuse PASSWORD_SERVER.
	besideSecret = regexp.MustCompile(`\b(user|server|host|port|domain|identity|tenant|scope|source|state|description|vault|provider|order by)s?$`)
	// store is a map whose keys users choose, and whose values are all secrets.
	store = regexp.MustCompile(`^(secrets|passwords|tokens|keys|connection strings)$`)
	// protected holds nothing but secrets, at any depth.
	protected = regexp.MustCompile(`protected ?(settings|parameters)$`)
	// single is a name under which even a number is a secret, unlike maxTokens.
	single = regexp.MustCompile(`(password|passwd|pwd|pass|secret|token|key)$`)
)

// byName goes by the value's own name. Only where that is silent does it ask the names above, the nearest first.
func (s *surroundings) byName(v Value) Sign {
	own := named(jsontext.Pointer(v.Path))
	for at := own; at != ""; at = named(at.Parent()) {
		switch said := s.remarkOn(at); {
		case said.secure, said.label != "" && s.read(said.label).covers(v):
			return Paired
		case s.read(at.LastToken()).protected:
			return Named
		}
	}
	for at := own; at != ""; at = named(at.Parent()) {
		name, holder := s.read(at.LastToken()), s.read(at.Parent().LastToken())
		switch isOwn, inList := at == own, string(own) != v.Path; {
		case isOwn && (holder.words == "tags" || holder.words == "node labels") && !name.tellsInTag(), s.remarkOn(at).isLabel:
			return None
		case isOwn && inList && (holder.words == "permissions" || holder.words == "key"):
			return None // These are the verbs of a vault's access policy, and the fields of a MongoDB index.
		case name.meaning == telling && !name.covers(v):
			return None
		case name.meaning == telling, isOwn && (name.header || name.meaning == address && name.covers(v)), holder.store:
			return Named
		case name.meaning != silent:
			return None
		}
	}
	return None
}

// reading is all that a name says. Each flag is set if the pattern of that name matches.
type reading struct {
	words                            string
	meaning                          meaning
	header, store, single, protected bool
}

// covers reports whether a name that speaks of a secret says so of this value.
func (r reading) covers(v Value) bool {
	switch {
	case v.Number:
		return r.single
	case r.words == secretID:
		return !strings.Contains(v.Text, "/") // What is no address may be the password of an AppRole.
	case r.meaning == address:
		return v.Text != anyText && !tokenService.MatchString(v.Text)
	}
	return true
}

// tellsInTag reports whether even a tag of this name is a secret. People call harmless tags key1 or costKey.
func (r reading) tellsInTag() bool {
	return r.meaning != harmless && (sureWord.MatchString(r.words) || keyInTag.MatchString(r.words) || signedURL.MatchString(r.words))
}

// read remembers its answers, since a large body has few names and the patterns are slow.
func (s *surroundings) read(name string) reading {
	r, known := s.readings[name]
	if !known {
		words := spell(name)
		r = reading{words, meaningOf(words), header.MatchString(words), store.MatchString(words), single.MatchString(words), protected.MatchString(words)}
		s.readings[name] = r
	}
	return r
}

// named returns the path of the member that holds a value, which for an element is its list.
func named(path jsontext.Pointer) jsontext.Pointer {
	for path != "" && (strings.Trim(path.LastToken(), "0123456789") == "" || path.LastToken() == "-") {
		path = path.Parent()
	}
	return path
}

func meaningOf(words string) meaning {
	switch {
	case signedURL.MatchString(words):
		return telling
	case words == secretID, lastWordAddress.MatchString(words) && sureWord.MatchString(words):
		return address
	case aboutSecret.MatchString(words), otherKey.MatchString(words):
		return harmless
	case sureWord.MatchString(words), bareKey.MatchString(words):
		return telling
	case besideSecret.MatchString(words):
		return harmless
	}
	return silent
}

// spell writes a name as words in lower case, so that apiKey2, APIKey and API_KEY are all "api key".
// Of a very long name it keeps the end, since each value below the name would pay for all of it.
func spell(name string) string {
	const maxName = 256
	letters := []rune(name[max(0, len(name)-maxName):])
	var words []rune
	for i, letter := range letters {
		startsWord := i > 0 && unicode.IsUpper(letter) && (unicode.IsLower(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1]))
		if startsWord || !unicode.IsLetter(letter) {
			words = append(words, ' ')
		}
		if unicode.IsLetter(letter) {
			words = append(words, unicode.ToLower(letter))
		}
	}
	return strings.Join(strings.Fields(string(words)), " ")
}

package fingerprint

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/membername"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/rules"
)

const (
	maxDepth     = 256
	maxBodyBytes = 16 << 20
	// maxPooledBytes keeps one huge body from pinning its buffers.
	maxPooledBytes = 1 << 20
)

var (
	errTooDeep   = fmt.Errorf("nested deeper than %d levels", maxDepth)
	errTooLarge  = fmt.Errorf("larger than %d MiB", maxBodyBytes>>20)
	errNotObject = errors.New("not a JSON object")
)

// Duplicate names are kept, all of them, and so is broken UTF-8: a sloppy reply is still worth comparing.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// normalizer rewrites a body in one pass over its tokens.
type normalizer struct {
	decoder *jsontext.Decoder
	// verbatim keeps every value: in a request, null and letter case count.
	verbatim bool

	out     []byte
	items   []span // of the containers now open, innermost last
	scratch []byte
	folded  []byte
}

// span is where a member or an element lies in the output.
type span struct {
	start, end int
	// prefix is its first eight bytes, which settle most comparisons.
	prefix uint64
}

// setting is the context in which a value is normalized.
type setting struct {
	depth    int
	userData bool
	// envelope is set where ARM keeps its bookkeeping: in a resource, an embedded child, or the properties of either.
	envelope bool
	// own is set in the resource itself and in its properties, as opposed to anything embedded.
	own  bool
	fold folding
}

type folding int

const (
	foldIDs folding = iota
	foldCase
	foldCaseAndSpaces
)

var normalizers = sync.Pool{New: func() any { return &normalizer{decoder: new(jsontext.Decoder)} }}

func normalize(body []byte, root *place, verbatim bool) ([]byte, error) {
	if len(body) > maxBodyBytes {
		return nil, errTooLarge
	}
	n := normalizers.Get().(*normalizer)
	if len(body) <= maxPooledBytes {
		defer normalizers.Put(n)
	}
	n.verbatim, n.out, n.items = verbatim, n.out[:0], n.items[:0]
	n.decoder.Reset(bytes.NewBuffer(bytes.TrimPrefix(body, []byte("\ufeff"))), lenient...)

	if n.decoder.PeekKind() != '{' {
		return nil, errNotObject
	}
	if err := n.value(root, setting{envelope: true, own: true}); err != nil {
		return nil, withoutContent(err)
	}
	if _, err := n.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("not valid JSON: something follows the object")
	}
	return bytes.Clone(n.out), nil
}

// withoutContent keeps the tokenizer from quoting a body, which may hold secrets.
func withoutContent(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not valid JSON at byte %d", syntax.ByteOffset)
	}
	return err
}

func (n *normalizer) value(at *place, in setting) error {
	kind := n.decoder.PeekKind()
	if kind == '{' || kind == '[' {
		return n.container(kind, at, in)
	}
	raw, err := n.decoder.ReadValue()
	if err != nil {
		return err
	}
	if at != nil && at.flooredBy() != nil {
		if live, _ := jsonutil.Decode(raw); atLeast(live, at.declared.only()) {
			if raw, err = jsonutil.Encode(at.declared.only()); err != nil {
				return err
			}
		}
	}
	switch raw.Kind() {
	case '"':
		isInstant := at != nil && at.cursor.Has(rules.Instant)
		if isInstant {
			n.out, isInstant = appendInstant(n.out, raw)
		}
		if !isInstant {
			n.text(raw, in.fold)
		}
	case '0':
		n.out = appendNumber(n.out, raw)
	default:
		n.out = append(n.out, raw...)
	}
	return nil
}

// text appends a quoted string, and returns its content, which is valid until the next read.
func (n *normalizer) text(quoted []byte, fold folding) []byte {
	content := quoted[1 : len(quoted)-1]
	plain := bytes.IndexByte(content, '\\') < 0
	// Most strings have nothing to fold, since an ARM ID starts with a slash.
	if plain && fold == foldIDs && quoted[1] != '/' {
		n.out = append(n.out, quoted...)
		return content
	}
	if !plain {
		content, _ = jsontext.AppendUnquote(nil, quoted) // The only error left is broken UTF-8.
	}
	if !n.verbatim && (fold != foldIDs || isARMID(content)) {
		n.folded = textutil.AppendLower(n.folded[:0], content)
		content = n.folded
		if fold == foldCaseAndSpaces {
			content = bytes.ReplaceAll(content, []byte(" "), nil)
		}
	}
	if plain {
		n.out = append(append(append(n.out, '"'), content...), '"')
	} else {
		n.out, _ = jsontext.AppendQuote(n.out, content)
	}
	return content
}

func (n *normalizer) container(kind jsontext.Kind, at *place, in setting) error {
	if in.depth++; in.depth > maxDepth {
		return errTooDeep
	}
	if _, err := n.decoder.ReadToken(); err != nil {
		return err
	}
	end := kind + 2 // In ASCII, } and ] lie two after { and [.
	n.out = append(n.out, byte(kind))
	first := len(n.items)

	for index := 0; n.decoder.PeekKind() != end; index++ {
		start := len(n.out)
		var keep bool
		var err error
		if kind == '{' {
			keep, err = n.member(at, in)
		} else {
			keep, err = n.element(index, at, in)
		}
		if err != nil {
			return err
		}
		if keep {
			n.out = append(n.out, ',')
			n.items = append(n.items, n.spanFrom(start))
		} else {
			n.out = n.out[:start]
		}
	}

	if items := n.items[first:]; len(items) > 0 {
		switch {
		case kind == '[' && at.key() != nil:
			n.sortByKey(items, at.key())
		case kind == '{' || at.unordered():
			n.sort(items)
		}
		n.out = n.out[:len(n.out)-1]
	}
	n.out, n.items = append(n.out, byte(end)), n.items[:first]
	_, err := n.decoder.ReadToken()
	return err
}

// member appends a name and its value, and reports whether they count.
func (n *normalizer) member(parent *place, in setting) (bool, error) {
	quoted, err := n.decoder.ReadValue()
	if err != nil {
		return false, err
	}
	name := n.text(quoted, foldIDs)
	n.out = append(n.out, ':')
	if n.verbatim {
		return true, n.value(nil, in)
	}

	var at *place
	if parent != nil {
		at = parent.member(string(name))
	}
	named := membername.Of(name)
	// Outside ARM's own envelope, a request that declares such a name shows that it is the user's.
	bookkeeping := !in.userData && named.IsBookkeeping() && (in.envelope || at == nil || at.declared == nil)
	mayFail := bookkeeping && !in.own && named == membername.State
	inside := in.member(named)

	start := len(n.out)
	if at != nil && at.hiddenBy() != nil || bookkeeping && !mayFail {
		return false, n.skip(inside)
	}
	if err := n.value(at, inside); err != nil {
		return false, err
	}
	switch value := n.out[start:]; {
	case mayFail:
		failed := equalFold(value, `"Failed"`)
		n.out = append(n.out[:start], `"Failed"`...)
		return failed, nil
	case string(value) == "null":
		return false, nil
	case string(value) == "{}" || string(value) == "[]":
		// Otherwise adding the first hidden tag would change the hash, by creating the tags object.
		return at.countsWhenEmpty(), nil
	}
	return true, nil
}

func (in setting) member(named membername.Kind) setting {
	properties := in.envelope && named == membername.Properties
	fold := foldIDs
	switch {
	case in.depth > 1:
	case named == membername.Caseless:
		fold = foldCase
	case named == membername.Location:
		fold = foldCaseAndSpaces
	}
	return setting{
		depth:    in.depth,
		userData: in.userData || named == membername.UserData,
		envelope: properties,
		own:      properties && in.depth == 1,
		fold:     fold,
	}
}

// element appends an array element, and reports whether it counts.
func (n *normalizer) element(index int, parent *place, in setting) (bool, error) {
	inside := setting{depth: in.depth, userData: in.userData, envelope: true}
	at := parent.element(index)
	if parent.pairsElements() && parent.cursor.OnlyChooses() && at.hiddenBy() == nil {
		return n.unlessChosen(index, parent, at, inside)
	}
	if parent.pairsElements() {
		// What the rules say depends on the element's name, which may come last: look ahead.
		raw, err := n.decoder.ReadValue()
		if err != nil {
			return false, err
		}
		live, err := jsonutil.Decode(raw)
		if err != nil {
			return false, errTooDeep // The syntax is already checked.
		}
		at = parent.pairedElement(index, live)

		outer := n.decoder
		defer func() { n.decoder = outer }()
		n.decoder = jsonutil.NewDecoder(raw)
	}
	if at.hiddenBy() != nil {
		return false, n.skip(inside)
	}
	return true, n.value(at, inside)
}

// unlessChosen appends an element as if no rule chose among them, and takes a closer look only at one that may be chosen.
func (n *normalizer) unlessChosen(index int, parent, at *place, in setting) (bool, error) {
	unread, start := n.decoder.UnreadBuffer(), n.decoder.InputOffset()
	if err := n.value(at, in); err != nil {
		return false, err
	}
	raw := bytes.TrimLeft(unread[:n.decoder.InputOffset()-start], ", \t\r\n")
	if n.folded = textutil.AppendLower(n.folded[:0], raw); !at.cursor.MayChoose(n.folded) {
		return true, nil
	}
	live, err := jsonutil.Decode(raw)
	return parent.pairedElement(index, live).preservedBy() == nil, err
}

// skip passes over a value, to which the depth limit applies all the same: rules must not decide what is readable.
func (n *normalizer) skip(in setting) error {
	base := n.decoder.StackDepth()
	for {
		if _, err := n.decoder.ReadToken(); err != nil {
			return err
		}
		switch open := n.decoder.StackDepth() - base; {
		case open == 0:
			return nil
		case in.depth+open > maxDepth:
			return errTooDeep
		}
	}
}

func (n *normalizer) spanFrom(start int) span {
	item := n.out[start:]
	if len(item) < 8 {
		var padded [8]byte
		copy(padded[:], item)
		item = padded[:]
	}
	return span{start: start, end: len(n.out), prefix: binary.BigEndian.Uint64(item)}
}

// sort puts adjacent items of the output in byte order.
func (n *normalizer) sort(items []span) {
	n.sortFunc(items, func(a, b span) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return bytes.Compare(n.out[a.start:a.end], n.out[b.start:b.end])
	})
}

func (n *normalizer) sortFunc(items []span, compare func(a, b span) int) {
	if slices.IsSortedFunc(items, compare) {
		return
	}
	start := items[0].start
	slices.SortFunc(items, compare)
	n.scratch = n.scratch[:0]
	for _, item := range items {
		n.scratch = append(n.scratch, n.out[item.start:item.end]...)
	}
	copy(n.out[start:], n.scratch)
}

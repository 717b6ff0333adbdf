package secret

import (
	"crypto/sha256"
	"slices"
	"strings"
)

const (
	markBytes = 6
	maxMarks  = 16
	// maxTraceBytes has room for 512 traces of two marks each.
	maxTraceBytes = 8 << 10
	// minStored and minGuessed are the lengths from which it is no coincidence that a value holds a secret.
	minStored  = 8
	minGuessed = 16
)

// Traces recognize secrets that are no longer at hand, and do not hold them. The zero value recognizes nothing.
type Traces struct {
	// Salt is derived from the key, and is not stored.
	Salt string `json:"-"`
	// All are in order from the latest to the oldest.
	All []Trace `json:"all"`
}

// Trace stands for one spelling of one secret. It is stored, so names and meanings are fixed.
type Trace struct {
	Length int `json:"n"`
	// Marks are the digests of fragments that are spread evenly, from the first to the last.
	Marks []byte `json:"m"`
	// Guessed is set unless the secret came from a secret store.
	Guessed bool `json:"g,omitempty"`
}

type mark [markBytes]byte

func (t Traces) markOf(text string) mark {
	var block [64]byte
	sum := sha256.Sum256(append(append(block[:0], t.Salt...), text...))
	return mark(sum[:markBytes])
}

func (t Trace) count() int      { return len(t.Marks) / markBytes }
func (t Trace) mark(i int) mark { return mark(t.Marks[i*markBytes:]) }
func (t Trace) window() int     { return min(t.Length, fragment) }
func (t Trace) size() int       { return 4 + len(t.Marks) }

// start returns where in the secret a mark's fragment starts.
func (t Trace) start(i int) int { return i * (t.Length - t.window()) / max(t.count()-1, 1) }

// thinned keeps the first and the last mark, which still find the secret wherever it is quoted from its start.
func (t Trace) thinned() Trace {
	if t.count() > 2 {
		t.Marks = slices.Concat(t.Marks[:markBytes], t.Marks[len(t.Marks)-markBytes:])
	}
	return t
}

func (t Traces) traceOf(spelling string, guessed bool) Trace {
	count := min((len(spelling)+fragment-1)/fragment, maxMarks)
	trace := Trace{Length: len(spelling), Marks: make([]byte, count*markBytes), Guessed: guessed}
	for i := range count {
		m := t.markOf(spelling[trace.start(i):][:trace.window()])
		copy(trace.Marks[i*markBytes:], m[:])
	}
	return trace
}

// With returns the traces with those of the given secrets in front. To keep to their size, the oldest are thinned, and then dropped.
func (t Traces) With(stored, guessed []string) (with Traces, dropped bool) {
	var fresh []Trace
	for i, value := range slices.Concat(stored, guessed) {
		for _, spelling := range spellingsOf(value) {
			fresh = append(fresh, t.traceOf(spelling, i >= len(stored)))
		}
	}
	// Two secrets may differ in the middle alone, so only all the marks tell them apart.
	type identity struct {
		length int
		marks  string
	}
	with.Salt = t.Salt
	size, index := 0, map[identity]int{}
	for _, trace := range slices.Concat(fresh, t.All) {
		if i, seen := index[identity{trace.Length, string(trace.Marks)}]; seen {
			with.All[i].Guessed = with.All[i].Guessed && trace.Guessed
			continue
		}
		index[identity{trace.Length, string(trace.Marks)}] = len(with.All)
		if _, seen := index[identity{trace.Length, string(trace.thinned().Marks)}]; !seen {
			index[identity{trace.Length, string(trace.thinned().Marks)}] = len(with.All)
		}
		with.All, size = append(with.All, trace), size+trace.size()
	}
	for i := len(with.All) - 1; i >= 0 && size > maxTraceBytes; i-- {
		thin := with.All[i].thinned()
		with.All[i], size = thin, size-with.All[i].size()+thin.size()
	}
	for size > maxTraceBytes {
		last := len(with.All) - 1
		with.All, size, dropped = with.All[:last], size-with.All[last].size(), true
	}
	return with, dropped
}

// find reports where a text in lower case holds a secret, or a part of one that has a mark in it.
func (t Traces) find(text string, found func(start, end int)) {
	at := t.marksIn(text)
	for _, trace := range t.All {
		for i := 0; i < trace.count() && trace.Length >= MinScrubbed; i++ {
			for _, start := range at(trace.window())[trace.mark(i)] {
				if whole := start - trace.start(i); t.liesAt(trace, text, whole) {
					found(whole, whole+trace.Length)
					continue
				}
				// Nothing tells how far the quote goes on either side of the mark, so all of the word goes, and all up to the next mark.
				end := start + trace.window()
				if i+1 < trace.count() {
					end = max(end, start+trace.start(i+1)-trace.start(i))
				}
				found(wordAround(text, start, min(end, len(text))))
			}
		}
	}
}

func wordAround(text string, start, end int) (int, int) {
	const breaks = " \t\r\n'\""
	rest := strings.IndexAny(text[end:]+" ", breaks)
	return strings.LastIndexAny(text[:start], breaks) + 1, end + rest
}

// marksIn returns a function that tells where in a text each fragment of some length starts. Traces have few different lengths.
func (t Traces) marksIn(text string) func(window int) map[mark][]int {
	var byWindow [fragment + 1]map[mark][]int
	return func(window int) map[mark][]int {
		if byWindow[window] == nil {
			byWindow[window] = map[mark][]int{}
			for start := range len(text) - window + 1 {
				m := t.markOf(text[start : start+window])
				byWindow[window][m] = append(byWindow[window][m], start)
			}
		}
		return byWindow[window]
	}
}

// liesAt reports whether all of a secret is in a text, from a position.
func (t Traces) liesAt(trace Trace, text string, start int) bool {
	if start < 0 || start+trace.Length > len(text) {
		return false
	}
	for i := range trace.count() {
		if t.markOf(text[start+trace.start(i):][:trace.window()]) != trace.mark(i) {
			return false
		}
	}
	return true
}

// Is reports whether a text is one of the secrets, however short.
func (t Traces) Is(text string) bool {
	text = lowerASCII(strings.TrimSpace(text))
	return slices.ContainsFunc(t.All, func(trace Trace) bool { return trace.Length == len(text) && t.liesAt(trace, text, 0) })
}

// Finder returns a function that reports whether a value holds all of a secret. A part proves nothing here, since
// a connection string has parts in common with a host name. Nor does an ARM ID count, which status shows anyway.
func (t Traces) Finder() func(text string) bool {
	byFirstMark, windows := map[mark][]Trace{}, map[int]bool{}
	for _, trace := range t.All {
		if trace.Length >= minGuessed || trace.Length >= minStored && !trace.Guessed {
			byFirstMark[trace.mark(0)], windows[trace.window()] = append(byFirstMark[trace.mark(0)], trace), true
		}
	}
	return func(text string) bool {
		if len(windows) == 0 || IsID(text) {
			return false
		}
		text = lowerASCII(text)
		for window := range windows {
			for start := range len(text) - window + 1 {
				if slices.ContainsFunc(byFirstMark[t.markOf(text[start:start+window])], func(trace Trace) bool { return t.liesAt(trace, text, start) }) {
					return true
				}
			}
		}
		return false
	}
}

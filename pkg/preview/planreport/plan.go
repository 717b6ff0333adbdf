// Package planreport says what applying manifests would do in Azure, for a terminal, a program or a review comment.
// It is not part of the library that the manual describes, and may change in any release.
package planreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/preview/finding"
)

// Action is what would happen to one resource.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Adopt  Action = "adopt"
	Delete Action = "delete"
	// Detach means that the object goes, and that the resource stays.
	Detach Action = "detach"
	// Unknown means that whether there is a write depends on the outcome of another.
	Unknown Action = "unknown"
	// Withhold means that a write is needed, and that a policy, a pause or an annotation forbids it.
	Withhold  Action = "withhold"
	Stall     Action = "stall"
	Unchanged Action = "unchanged"
)

// Pending stands for a value that only Azure can give, once the manifests are applied.
const Pending = "(known after apply)"

type look struct {
	action      Action
	sign, tally string
	style       diffreport.Style
}

// looks is in the order of a report: what destroys comes first.
var looks = []look{
	{Delete, "-", "to delete", diffreport.Red},
	{Stall, "!", "stalled", diffreport.Red},
	{Create, "+", "to create", diffreport.Green},
	{Update, "~", "to update", diffreport.Yellow},
	{Unknown, "?", "not known yet", diffreport.Yellow},
	{Adopt, "=", "to adopt", diffreport.Green},
	{Detach, "/", "to detach", diffreport.Yellow},
	{Withhold, "|", "needed but not allowed", diffreport.Yellow},
	{Unchanged, " ", "unchanged", diffreport.Plain},
}

func (a Action) rank() int {
	return slices.IndexFunc(looks, func(l look) bool { return l.action == a })
}

// Entry is the plan for one object. It holds no secret.
type Entry struct {
	// Name is the object's namespace and name.
	Name string `json:"name"`
	// Source is the file and the line, and empty for an object that is only in the cluster.
	Source string `json:"source,omitempty"`
	ID     string `json:"id,omitempty"`
	Type   string `json:"type"`
	Action Action `json:"action"`
	Reason string `json:"reason,omitempty"`
	// Changes lead to what would be sent.
	Changes []diffreport.Change `json:"changes,omitempty"`
	// Removed are the values that leave the request.
	Removed []diffreport.Change `json:"removed,omitempty"`
	// Unknown are the paths whose values depend on another write.
	Unknown []string `json:"unknown,omitempty"`
	// Unread are the paths whose values are encrypted, or come from a Secret or a ConfigMap that may not be read.
	Unread []string `json:"unread,omitempty"`
	// Partial says that only the declared values were compared with Azure, since the record was of no use.
	Partial bool `json:"partial,omitempty"`
	// Immutable are the paths of the changes that Azure cannot make in place.
	Immutable []string `json:"immutable,omitempty"`
	// LeftOut are the writable paths that Azure has and the body leaves out, if the object has never been PUT or the PUT resets them.
	LeftOut []string `json:"leftOut,omitempty"`
	// Keeps says that a PUT carries them. NotCarried are the paths that it cannot carry, because Azure hides their values.
	Keeps      bool     `json:"keeps,omitempty"`
	NotCarried []string `json:"notCarried,omitempty"`
	Notes      []string `json:"notes,omitempty"`
}

// Notef adds a note.
func (e *Entry) Notef(format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf(format, args...))
}

// Plan is the form of putless plan --output json.
type Plan struct {
	Summary  map[Action]int `json:"summary"`
	Objects  []Entry        `json:"objects"`
	Warnings []string       `json:"warnings"`
	// Validation has the findings of putless validate, if they were asked for.
	Validation []finding.Finding `json:"findings,omitempty"`
}

// New orders and counts the entries.
func New(entries []Entry, warnings []string) *Plan {
	p := &Plan{Summary: map[Action]int{}, Objects: append([]Entry{}, entries...), Warnings: append([]string{}, warnings...)}
	slices.SortFunc(p.Objects, func(a, b Entry) int {
		return cmp.Or(a.Action.rank()-b.Action.rank(), strings.Compare(a.Name, b.Name))
	})
	for _, l := range looks {
		p.Summary[l.action] = 0
	}
	for i := range entries {
		p.Summary[entries[i].Action]++
	}
	return p
}

// Findings returns the entries that are not Unchanged.
func (p *Plan) Findings() []Entry { return p.Objects[:len(p.Objects)-p.Summary[Unchanged]] }

// IsClean reports whether nothing would change, and the manifests have no error.
func (p *Plan) IsClean() bool { return len(p.Findings())+p.errors() == 0 }

func (p *Plan) errors() int { return (&finding.Report{Findings: p.Validation}).Count(finding.Error) }

func (p *Plan) headline() string {
	var parts []string
	for _, l := range looks {
		if count := p.Summary[l.action]; count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, l.tally))
		}
	}
	title := "Plan: "
	if len(p.Findings()) == 0 {
		title = "No changes: "
	}
	headline := strings.TrimSuffix(title+strings.Join(parts, ", "), ": ") + "."
	if count := p.errors(); count > 0 {
		headline += fmt.Sprintf(" Errors in the manifests: %d.", count)
	}
	return headline
}

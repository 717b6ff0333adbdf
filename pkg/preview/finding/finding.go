// Package finding has the mistakes that putless validate finds, for a terminal, a program or a workflow.
// It is not part of the library that the manual describes, and may change in any release.
package finding

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/internal/textutil"
)

// Severity says how sure a finding is.
type Severity string

// An Error is nearly sure to be a mistake. A Warning may also come from a flaw in Azure's schemas, or from something that is not in the files.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one mistake in a manifest. It quotes no value of a body or of a Secret.
type Finding struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Object is the kind and the name, and empty where the file could not be read.
	Object string `json:"object"`
	// Path is a JSON Pointer into the object.
	Path     string   `json:"path"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

func (f Finding) subject() string {
	return strings.Join(slices.DeleteFunc([]string{f.Object, f.Path, f.Message}, func(part string) bool { return part == "" }), ": ")
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", f.File, f.Line, f.Severity, f.subject())
}

// Report is the form of putless validate --output json.
type Report struct {
	Findings []Finding `json:"findings"`
	// Resources counts the ARMResources, and Unchecked those whose body was not checked against a schema.
	Resources int `json:"resources"`
	Unchecked int `json:"unchecked"`
	Waived    int `json:"waived"`
}

// Sort puts the findings in the order of the files.
func (r *Report) Sort() {
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
}

// Count returns the number of findings of one severity.
func (r *Report) Count(severity Severity) (count int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			count++
		}
	}
	return count
}

func (r *Report) summary() string {
	text := fmt.Sprintf("ARMResources: %d, errors: %d, warnings: %d", r.Resources, r.Count(Error), r.Count(Warning))
	if r.Waived > 0 {
		text += fmt.Sprintf(", waived: %d", r.Waived)
	}
	if r.Unchecked > 0 {
		text += fmt.Sprintf(", not checked against a schema: %d", r.Unchecked)
	}
	return text + "\n"
}

// Text has a line for each finding, in the form that editors can jump to.
func (r *Report) Text() string {
	var out strings.Builder
	for _, f := range r.Findings {
		out.WriteString(textutil.Escape(f.String()) + "\n")
	}
	return out.String() + r.summary()
}

// These are the escapes of a workflow command, for its message and for its properties.
var (
	escapeMessage  = strings.NewReplacer("%", "%25")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub returns the findings as the commands by which a step of a workflow annotates files.
func (r *Report) GitHub() string {
	var out strings.Builder
	for _, f := range r.Findings {
		file := escapeProperty.Replace(textutil.Escape(filepath.ToSlash(f.File)))
		fmt.Fprintf(&out, "::%s file=%s,line=%d::%s\n", f.Severity, file, f.Line, escapeMessage.Replace(textutil.Escape(f.subject())))
	}
	return out.String() + r.summary()
}

package rulegen

import (
	"reflect"

	"github.com/putless/putless/pkg/rules/rulefile"
)

// entry is the rules of one type, as a rule file spells them.
type entry struct {
	Type       string   `yaml:"type"`
	APIVersion []string `yaml:"apiVersion,omitempty,flow"`
	AlwaysPut  bool     `yaml:"alwaysPut,omitempty"`
	Ignore     []string `yaml:"ignore,omitempty"`
	Preserve   []string `yaml:"preserve,omitempty"`
	Sensitive  []string `yaml:"sensitive,omitempty"`
	ReadOnly   []string `yaml:"readOnly,omitempty"`
	WriteOnly  []string `yaml:"writeOnly,omitempty"`

	CreateOnly []string           `yaml:"createOnly,omitempty"`
	WriteWith  string             `yaml:"writeWith,omitempty"`
	Delete     *rulefile.Delete   `yaml:"delete,omitempty,flow"`
	AbsentOn   []rulefile.Absence `yaml:"absentOn,omitempty,flow"`

	NoDelete        bool `yaml:"noDelete,omitempty"`
	ComesWithParent bool `yaml:"comesWithParent,omitempty"`
}

func (e entry) hasRule() bool {
	return !reflect.DeepEqual(e, entry{Type: e.Type})
}

package compat_test

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/config"
	"github.com/putless/putless/test/series"
)

var (
	subcommandList = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	firstWord      = regexp.MustCompile(`(?m)^  (\S+)`)
	flagLine       = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S+)?  +(.*)$`)
	variableLine   = regexp.MustCompile(`(?m)^  ([A-Z]+_[A-Z_]+)  +(.*)$`)
	// literalDefault leaves out a default that is described in a sentence, whose wording may change.
	literalDefault = regexp.MustCompile(`\(default (\S+)\)$`)
)

// goneSurface finds the facts of a release that are no longer true, and the fields that its objects would now need.
func goneSurface(t *testing.T) (breaks []string) {
	t.Helper()
	current := slices.Concat(commandFacts(t), exitCodeFacts(t), metricFacts(t), crdFacts(t))
	slices.Sort(current)
	eachRelease(t, "surface.txt", func(t *testing.T, file string) {
		must(t, os.WriteFile(file, []byte(strings.Join(current, "\n")+"\n"), 0o600))
	}, func(t *testing.T, file string) {
		text, err := os.ReadFile(file)
		must(t, err)
		released := strings.Split(strings.TrimSpace(string(text)), "\n")
		for _, fact := range released {
			if !slices.Contains(current, fact) && !strings.HasPrefix(fact, "required ") { // A field may become optional.
				breaks = append(breaks, fact)
			}
		}
		for _, fact := range current {
			field, required := strings.CutPrefix(fact, "required ")
			parent := field[:max(0, strings.LastIndex(field, "."))]
			if required && !slices.Contains(released, fact) && slices.Contains(released, "field "+parent+" object") {
				breaks = append(breaks, "optional "+field)
			}
		}
	})
	return breaks
}

// commandFacts reads the help of a command and of all below it.
func commandFacts(t *testing.T, path ...string) []string {
	t.Helper()
	out, err := putless(t, nil, append(slices.Clone(path), "--help")...).Output()
	must(t, err)
	help, command := string(out), strings.Join(append([]string{"putless"}, path...), " ")
	facts := []string{"command " + command}
	_, flags, _ := strings.Cut(help, "\nFlags:\n")
	for _, m := range flagLine.FindAllStringSubmatch(flags, -1) {
		short, name, takesValue, usage := m[1], m[2], m[3] != "", m[4]
		facts = append(facts, fmt.Sprintf("flag %s %s takesValue=%t default=%s", command, name, takesValue, defaultIn(usage)))
		if short != "" {
			facts = append(facts, fmt.Sprintf("flag %s %s means %s", command, short, name))
		}
	}
	if command == "putless operator" {
		facts = append(facts, variableFacts(t, help)...)
	}
	if list := subcommandList.FindStringSubmatch(help); list != nil {
		for _, m := range firstWord.FindAllStringSubmatch(list[1], -1) {
			if m[1] != "help" && m[1] != "completion" {
				facts = append(facts, commandFacts(t, append(slices.Clone(path), m[1])...)...)
			}
		}
	}
	return facts
}

func defaultIn(usage string) string {
	if m := literalDefault.FindStringSubmatch(usage); m != nil {
		return m[1]
	}
	return "none"
}

// variableFacts shows that the operator reads a variable by giving it a value that it must refuse.
func variableFacts(t *testing.T, help string) (facts []string) {
	t.Helper()
	var invalid []string
	variables := variableLine.FindAllStringSubmatch(help, -1)
	for _, m := range variables {
		facts = append(facts, fmt.Sprintf("variable %s default=%s", m[1], defaultIn(m[2])))
		invalid = append(invalid, m[1]+"=not/valid !")
	}
	refusal, err := putless(t, invalid, "operator", "--kubeconfig=nowhere").CombinedOutput()
	if err == nil {
		t.Fatalf("the operator accepted %q", invalid)
	}
	for _, m := range variables {
		if strings.Contains(string(refusal), m[1]) {
			facts = append(facts, "variable "+m[1]+" is validated")
		}
	}
	return facts
}

func exitCodeFacts(t *testing.T) (facts []string) {
	t.Helper()
	for _, args := range []string{"version", "manifests --crds", "unknown", "operator --unknown", "proxy", "diff", "diff --unknown"} {
		cmd := putless(t, nil, strings.Fields(args)...)
		if err := cmd.Run(); cmd.ProcessState == nil {
			t.Fatal(err)
		}
		facts = append(facts, fmt.Sprintf("exit putless %s: %d", args, cmd.ProcessState.ExitCode()))
	}
	return facts
}

func metricFacts(t *testing.T) (facts []string) {
	t.Helper()
	for name, labels := range series.Labels(t) {
		facts = append(facts, "metric "+name)
		for _, label := range labels {
			facts = append(facts, "metric "+name+" label "+label)
		}
	}
	return facts
}

// crdFacts reads the CRDs that are built into the binary.
func crdFacts(t *testing.T) (facts []string) {
	t.Helper()
	files, err := fs.Glob(config.FS, "crd/*.yaml")
	must(t, err)
	for _, file := range files {
		text, err := config.FS.ReadFile(file)
		must(t, err)
		var crd apiextensionsv1.CustomResourceDefinition
		must(t, yaml.Unmarshal(text, &crd))
		for _, version := range crd.Spec.Versions {
			if version.Served {
				facts = append(facts, fieldFacts(crd.Name+"/"+version.Name+":", version.Schema.OpenAPIV3Schema)...)
			}
		}
	}
	return facts
}

func fieldFacts(path string, schema *apiextensionsv1.JSONSchemaProps) []string {
	facts := []string{strings.TrimSpace("field " + path + " " + schema.Type)}
	if schema.Default != nil {
		facts = append(facts, fmt.Sprintf("field %s default=%s", path, schema.Default.Raw))
	}
	for _, value := range schema.Enum {
		facts = append(facts, fmt.Sprintf("field %s allows %s", path, value.Raw))
	}
	for _, name := range schema.Required {
		facts = append(facts, "required "+path+"."+name)
	}
	for name, property := range schema.Properties {
		facts = append(facts, fieldFacts(path+"."+name, &property)...)
	}
	if schema.Items != nil {
		facts = append(facts, fieldFacts(path+"[]", schema.Items.Schema)...)
	}
	if values := schema.AdditionalProperties; values != nil && values.Schema != nil {
		facts = append(facts, fieldFacts(path+".*", values.Schema)...)
	}
	return facts
}

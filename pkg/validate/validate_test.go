package validate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/preview/finding"
)

const ownSchemas = "testdata/schemas"

// table has no mistake.
const table = `apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata:
  name: table
spec:
  type: Microsoft.Network/routeTables
  apiVersion: "2024-05-01"
  parent: {id: /subscriptions/s/resourceGroups/g}
  body:
    location: westus2
    tags: {team: shop}
    properties:
      disableBgpRoutePropagation: true
      routes:
        - name: out
          properties:
            nextHopType: Internet
`

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(table) }

func annotated(annotation string, pairs ...string) string {
	return edited(append(pairs, "  name: table\n", "  name: table\n  annotations: {"+annotation+"}\n")...)
}

// second follows table in a file, and its spec goes on at line 27.
func second(spec string) string {
	head, _, _ := strings.Cut(edited("name: table", "name: second"), "  body:")
	return "---\n" + head + "  " + strings.ReplaceAll(spec, "\n", "\n  ") + "\n"
}

const (
	westus = "body: {location: westus2}\n"
	admin  = "---\n{apiVersion: v1, kind: Secret, metadata: {name: admin}, stringData: {password: hunter2}}\n"
	sealed = "---\n{apiVersion: v1, kind: Secret, metadata: {name: admin}, data: {password: 'ENC[AES256_GCM,data:x,type:str]'}, sops: {version: 3.9.0}}\n"
)

// mistakes has the line, the severity, the path and a part of the message of each finding.
var mistakes = map[string]struct{ text, want string }{
	"none":                    {table, ""},
	"another letter case":     {edited("location", "Location", "Internet", "internet"), ""},
	"a null":                  {edited(": true", ": null"), ""},
	"anything in a free form": {table + "      extras: {a: [1]}\n", ""},

	"a misspelt member":        {edited("disableBgp", "disabeBgp"), "13 error /spec/body/properties/disabeBgpRoutePropagation Did you mean disableBgpRoutePropagation?"},
	"a misspelt required one":  {edited("location", "locaton"), "10 error /spec/body/locaton Did you mean location?"},
	"an unknown member":        {table + "      colour: red\n", "18 warning /spec/body/properties/colour no such member"},
	"a member one level high":  {table + "    mode: Basic\n", "18 warning /spec/body/mode It belongs under properties"},
	"a member one level low":   {table + "      tags: {}\n", "18 warning /spec/body/properties/tags It belongs one level up"},
	"a list for an object":     {edited("{team: shop}", "[shop]"), "11 error /spec/body/tags it must be an object, and is a list"},
	"a word for a switch":      {edited(": true", ": enabled"), "13 error /spec/body/properties/disableBgpRoutePropagation it must be true or false, and is text"},
	"a switch in quotes":       {edited(": true", `: "true"`), "13 warning /spec/body/properties/disableBgpRoutePropagation Take the quotes away"},
	"a number for text":        {edited("shop", "1.10"), "11 warning /spec/body/tags/team Put it in quotes"},
	"a closed enum":            {table + "      mode: Strikt\n", "18 error /spec/body/properties/mode it must be one of Basic, Strict. Did you mean Strict?"},
	"an open enum":             {edited("Internet", "Internett"), "17 warning /spec/body/properties/routes/0/properties/nextHopType Did you mean Internet?"},
	"a number out of range":    {table + "            weight: 101\n", "18 warning /spec/body/properties/routes/0/properties/weight at most 100"},
	"a required member":        {edited("    location: westus2\n", ""), "9 warning /spec/body/location it is required"},
	"the same, to be adopted":  {annotated("putless.dev/adopt: only", "    location: westus2\n", ""), ""},
	"the same, in valuesFrom":  {table + second("valuesFrom: [{path: /location, expression: '\"westus2\"'}]"), ""},
	"a read-only member":       {table + "      provisioningState: Succeeded\n", "18 warning /spec/body/properties/provisioningState Azure sets this"},
	"another variant's member": {table + "      probe: {protocol: Http, port: 80}\n", "18 warning /spec/body/properties/probe/port no such member"},
	"no variant":               {table + "      probe: {port: 80}\n", "18 warning /spec/body/properties/probe/protocol one of Http, Tcp"},
	"a name that is too long":  {edited("name: table", "name: a-name-of-over-twenty-letters"), "4 warning /metadata/name at most 20 characters"},
	"a name in the body":       {table + "    name: other\n", "18 warning /spec/body/name does not name the resource"},

	"a template's expression":   {edited("westus2", `"[resourceGroup().location]"`), "10 error /spec/body/location an expression of an ARM template"},
	"the same without quotes":   {edited("westus2", `[resourceGroup().location]`), "10 error /spec/body/location an expression of an ARM template"},
	"the same as the name":      {table + "  name: \"[parameters('name')]\"\n", "18 error /spec/name an expression of an ARM template"},
	"a template's dependsOn":    {table + "    dependsOn: []\n", "18 warning /spec/body/dependsOn belongs to a template"},
	"Terraform's text":          {edited("westus2", `${var.location}`), "10 warning /spec/body/location Terraform, Helm or Flux"},
	"a variable":                {edited("westus2", `${LOCATION}`), "10 warning /spec/body/location not filled in"},
	"a member twice":            {table + "    Location: eastus\n", "10 error /spec/body/location Location is here too"},
	"a misspelt domain":         {annotated("putless.io/protect: x"), "5 warning /metadata/annotations/putless.io~1protect Did you mean putless.dev/protect?"},
	"a label for an annotation": {edited("  name: table\n", "  name: table\n  labels: {putless.dev/protect: x}\n"), "5 warning /metadata/labels/putless.dev~1protect no effect as a label"},
	"misspelt metadata":         {edited("  name: table\n", "  name: table\n  annotation: {}\n"), "5 error /metadata/annotation unknown field"},

	"a malformed api-version": {edited("2024-05-01", "2024-5-1"), "7 error /spec/apiVersion must be an ARM api-version"},
	"no such date":            {edited("2024-05-01", "2024-15-01"), "7 error /spec/apiVersion is no date"},
	"an unknown api-version":  {edited("2024-05-01", "2024-05-02"), "7 warning /spec/apiVersion unknown for this type, so the body is not checked"},
	"a misspelt type":         {edited("routeTables", "routeTabels"), "6 error /spec/type did you mean Microsoft.Network/routeTables?"},
	"an unknown type":         {edited("Microsoft.Network/routeTables", "Contoso.Widgets/widgets"), "6 warning /spec/type is unknown, so the body is not checked"},
	"a missing schema":        {edited("2024-05-01", "2023-09-01"), "7 error /spec/apiVersion is missing from"},

	"an unknown field":        {edited("  body:", "  bodi:"), "9 error /spec/bodi did you mean body?"},
	"a body's field in spec":  {table + "  location: westus2\n", "18 error /spec/location it belongs in spec.body"},
	"a rule of the CRD":       {edited("{id:", "{name: g, id:"), "8 error /spec/parent set exactly one of id and name"},
	"a limit of the CRD":      {table + "  maxAge: " + strings.Repeat("1", 40) + "h\n", "18 error /spec/maxAge 32"},
	"a name in upper case":    {edited("name: table", "name: Table"), "4 error /metadata/name lowercase"},
	"a switch as annotation":  {annotated("putless.dev/paused: true"), "3 error /metadata in quotes"},
	"a misspelt annotation":   {annotated("putless.dev/pause: x"), "5 warning /metadata/annotations/putless.dev~1pause is unknown"},
	"a misspelt policy":       {annotated("putless.dev/reconcile-policy: skipp"), "5 error /metadata/annotations/putless.dev~1reconcile-policy skipp"},
	"a broken rule":           {annotated("putless.dev/rules: 'ignor: [/a]'"), "5 error /metadata/annotations/putless.dev~1rules ignor"},
	"another kind's spelling": {edited("kind: ARMResource", "kind: ArmResource"), "2 error /kind the kind must be ARMResource"},
	"a broken expression":     {table + "  valuesFrom:\n    - path: /tags/a\n      expression: inputs.x\n", "20 error /spec/valuesFrom/0/expression spec.inputs does not have"},
	"no element to fill":      {table + "  valuesFrom: [{path: /properties/routes/name=in/name, expression: '\"a\"'}]\n", "18 error /spec/valuesFrom/0/path no element"},
	"a misspelt place":        {table + "  valuesFrom: [{path: /properties/probbe/interval, expression: '1'}]\n", "18 error /spec/valuesFrom/0/path Did you mean probe?"},
	"a misspelt export":       {table + "  exports: [{configMapName: c, key: k, path: /properties/resourceGid}]\n", "18 warning /spec/exports/0/path Did you mean resourceGuid?"},

	"no group":             {edited("  parent: {id: /subscriptions/s/resourceGroups/g}\n", ""), "5 error /spec/parent lives in a resource group"},
	"an object twice":      {table + "---\n" + table, "22 error /metadata/name already declared at f.yaml:1"},
	"a resource twice":     {table + second(westus+"name: table"), "4 error /metadata/name stands for the same resource"},
	"a misspelt reference": {table + second(westus+"dependsOn: [{name: tabel2}, {name: table}]"), `28 warning /spec/dependsOn/0/name no ARMResource "tabel2"`},
	"a cycle":              {table + "  dependsOn: [{name: table}]\n", "5 error /spec wait for each other"},
	"exports of each other": {
		table + "  inputs: [{name: x, resourceRef: {name: second, path: /id}}]\n  exports: [{configMapName: c, key: k, expression: inputs.x}]\n" +
			second(westus+"valuesFrom: [{path: /tags/a, resourceRef: {name: table, path: /id}}]"), "",
	},
	"a misspelt key":    {table + "  valuesFrom: [{path: /tags/a, secretKeyRef: {name: admin, key: pasword}}]\n" + admin, "18 warning /spec/valuesFrom/0/secretKeyRef/key Did you mean password?"},
	"an encrypted key":  {table + "  valuesFrom: [{path: /tags/a, secretKeyRef: {name: admin, key: password}}]\n" + sealed, ""},
	"a Secret not here": {table + "  valuesFrom: [{path: /tags/a, secretKeyRef: {name: other, key: k}}]\n" + admin, ""},

	"a waiver":                  {annotated("putless.dev/waive: '/spec/body/tags, /spec/body/colour'", "shop", "1", "    properties:\n      d", "    colour: red\n    properties:\n      d"), ""},
	"a waiver of nothing":       {annotated("putless.dev/waive: /spec/body/tags"), "5 warning /metadata/annotations/putless.dev~1waive waives nothing"},
	"a waived schema is missed": {annotated("putless.dev/waive: /spec", "2024-05-01", "2023-09-01"), "8 error /spec/apiVersion is missing from"},

	"a tab":                            {edited("    tags", "\ttags"), "11 error  a tab stands"},
	"a tab after spaces":               {edited("    tags", "  \ttags"), "11 error  a tab stands"},
	"no-break spaces as indentation":   {edited("    tags", "\u00a0\u00a0\u00a0\u00a0tags"), "11 error  no-break space"},
	"the same on the last line":        {edited("            nextHop", "          \u00a0\u00a0nextHop"), "17 error  no-break space"},
	"a no-break space after the colon": {edited("location: ", "location:\u00a0"), "10 error  no-break space"},
	"the same where YAML takes it":     {edited("nextHopType: ", "nextHopType:\u00a0"), "17 error  no-break space"},
	"a no-break space in text":         {edited("shop", "the\u00a0shop"), ""},
}

func TestEachMistakeIsFoundAtItsPlace(t *testing.T) {
	source := open(t, ownSchemas)
	for name, c := range mistakes {
		t.Run(name, func(t *testing.T) {
			report := check(t, source, c.text)
			if c.want == "" && len(report.Findings) == 0 {
				return
			}
			want := append(strings.SplitN(c.want, " ", 4), "", "", "")
			if len(report.Findings) != 1 {
				t.Fatalf("want %q, got\n%s", c.want, report.Text())
			}
			if f := report.Findings[0]; fmt.Sprint(f.Line) != want[0] || string(f.Severity) != want[1] || f.Path != want[2] || !strings.Contains(f.Message, want[3]) {
				t.Errorf("want %q, got\n%s", c.want, f)
			}
		})
	}
}

func TestFilesAsPeopleSaveThemHaveTheSameFindings(t *testing.T) {
	source := open(t, ownSchemas)
	for name, c := range mistakes {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(c.text, "\n", "\r\n"))
		must(t, err)
		for _, saved := range []string{"\ufeff" + c.text, strings.ReplaceAll(c.text, "\n", "\r\n"), strings.ReplaceAll(c.text, "\n", "\r"), strings.TrimSpace(c.text), utf16} {
			if diff := cmp.Diff(check(t, source, c.text), check(t, source, saved)); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
		}
	}
}

func TestLinesInJSONAndInAList(t *testing.T) {
	var object any
	must(t, yaml.Unmarshal([]byte(edited("location", "locaton")), &object))
	list := map[string]any{"apiVersion": "v1", "kind": "List", "items": []any{object}}
	asJSON, err := json.MarshalIndent(list, "", "\t")
	must(t, err)
	asYAML, err := yaml.Marshal(list)
	must(t, err)
	for _, text := range []string{string(asJSON), "# a comment\n---\n" + string(asYAML)} {
		before, _, _ := strings.Cut(text, "locaton")
		want := 1 + strings.Count(before, "\n")
		if findings := check(t, open(t, ownSchemas), text).Findings; len(findings) != 1 || findings[0].Line != want {
			t.Errorf("want line %d, got %v in\n%s", want, findings, text)
		}
	}
}

func TestABrokenDocumentHidesNoOther(t *testing.T) {
	report := check(t, open(t, ownSchemas), "a: [\n---\n"+edited("location", "locaton"))
	if report.Count(finding.Error) != 2 {
		t.Error(report.Text())
	}
}

func TestAWorkflowTakesNoTextForACommand(t *testing.T) {
	report := finding.Report{Findings: []finding.Finding{{File: "a,b:c.yaml", Line: 3, Object: "ARMResource x", Path: "/a\n::error::b", Severity: finding.Warning, Message: "100%"}}}
	first, rest, _ := strings.Cut(report.GitHub(), "\n")
	if !strings.HasPrefix(first, "::warning file=a%2Cb%3Ac.yaml,line=3::ARMResource x: /a") || !strings.HasSuffix(first, "100%25") || strings.Contains(rest, "::") {
		t.Error(report.GitHub())
	}
}

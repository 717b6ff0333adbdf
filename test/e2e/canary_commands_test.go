//go:build unix

package e2e_test

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

// vaultSecret only says where a secret is, so a reviewer may read it.
const vaultSecret = "https://shop.vault.azure.net/secrets/db"

const theirsID = testenv.Group + "/providers/Example.Gadgets/gadgets/theirs"

// trial is one run of a command near secrets. It is repeated in every format that the command offers.
type trial struct {
	args string
	code int
	// shows proves that the run came to the secret: it names the place, or the error.
	shows string
	// serves, if set, is called once the output has shown that text. The command is then interrupted.
	serves func(output string)
}

// commandRig has a stopped operator's objects, whose secrets are in every state, and files with more.
type commandRig struct {
	*scene
	*proxyRig
}

func TestNoCommandShowsASecretInAnyFormat(t *testing.T) {
	r := newCommandRig(t)
	trials := r.trials()
	// The operator comes last, since it changes what the others look at.
	commands := r.commands("putless")
	slices.SortStableFunc(commands, func(a, b command) int {
		return cmp.Compare(strings.Count(a.name, "operator"), strings.Count(b.name, "operator"))
	})
	for _, c := range commands {
		if len(trials[c.name]) == 0 {
			t.Errorf("%q has no trial: give it one that takes it as near to a secret as it can get", c.name)
		}
		for _, one := range trials[c.name] {
			for _, format := range c.formats {
				r.run(slices.Concat(strings.Fields(c.name)[1:], strings.Fields(one.args), format), one)
			}
		}
		delete(trials, c.name)
	}
	if len(trials) > 0 {
		t.Errorf("the help does not list %q", slices.Sorted(maps.Keys(trials)))
	}
	r.wantNoCanary()
}

type command struct {
	name string
	// formats holds the flags for each. A command with no choice has one, with no flag.
	formats [][]string
}

var (
	subcommandList = regexp.MustCompile(`(?s)\nAvailable Commands:\n(.*?)\n\n`)
	outputChoices  = regexp.MustCompile(`(?m)^ +(?:-\w, )?--output \w+ +(.*?)(?: \(default .*)?$`)
)

// commands reads a command and those below it from their help.
func (r *commandRig) commands(name string) []command {
	help, err := r.command(append(strings.Fields(name)[1:], "--help")...).Output()
	r.scene.must(err)
	all := []command{{name: name, formats: [][]string{nil}}}
	if choices := outputChoices.FindSubmatch(help); choices != nil {
		all[0].formats = nil
		for _, format := range regexp.MustCompile(`, | or `).Split(string(choices[1]), -1) {
			all[0].formats = append(all[0].formats, []string{"--output", format})
		}
	} else if strings.Contains(string(help), "--output") {
		r.scene.t.Errorf("the help of %q has --output, and does not list its values", name)
	}
	if list := subcommandList.FindSubmatch(help); list != nil {
		for line := range strings.Lines(string(list[1])) {
			all = append(all, r.commands(name+" "+strings.Fields(line)[0])...)
		}
	}
	return all
}

// run searches standard output and standard error alike.
func (r *commandRig) run(args []string, one trial) {
	t, cmd := r.scene.t, r.command(args...)
	if slices.Contains(args, "demo") {
		cmd.Env = os.Environ() // It has to find its control plane, and takes nothing else from there.
	}
	pipe, err := cmd.StdoutPipe()
	r.scene.must(err)
	cmd.Stderr = cmd.Stdout
	r.scene.must(cmd.Start())
	var output string
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		if output += lines.Text() + "\n"; one.serves != nil && strings.Contains(lines.Text(), one.shows) {
			one.serves(lines.Text())
			one.serves = nil
			r.scene.must(cmd.Process.Signal(syscall.SIGTERM))
		}
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != one.code || !strings.Contains(output, one.shows) {
		t.Errorf("%q ended with %v, want exit code %d and %q in:\n%s", args, err, one.code, one.shows, output)
	}
	if found := canaryIn(output); found != "" {
		t.Errorf("%q shows a secret: %q", args, found)
	}
}

func newCommandRig(t *testing.T) *commandRig {
	s := canaryScene(t)
	filled := plainWidget + "valuesFrom: [{path: /properties/note, secretKeyRef: {name: admin, key: password}}]\n"
	for name, spec := range map[string]string{"left": filled, "refused": filled, "repaired": filled, "ruled": plainWidget + ruledWidget, "database": database} {
		s.Create(name, spec)
		s.AwaitReady(name)
	}
	s.Create("heir", plainWidget+"name: left")
	s.Patch("heir", withoutSecret)
	s.AwaitCondition("heir", "Stalled")
	s.refuse(widgetsID+"refused", sentCanary, rotatedCanary)
	s.SetSecret("admin", "password", rotatedCanary)
	s.AwaitEvent("refused", "Rejected")
	for _, name := range []string{"widget", "left"} {
		s.awaitValue(widgetsID+name, "/properties/note", rotatedCanary)
		s.AwaitSyncs(widgetsID+name, 3)
	}
	s.awaitValue(widgetsID+"repaired", "/properties/note", rotatedCanary)
	s.AwaitSyncs(widgetsID+"repaired", 3)
	s.Edit(widgetsID+"repaired", `{"properties": {"note": "canary-outside", "echo": "it was `+sentCanary+`", "pairs": [{"name": "DB_PASSWORD", "value": "canary-pair"}, {"name": "`+sentCanary+`"}]}}`)
	s.awaitValue(widgetsID+"repaired", "/properties/note", rotatedCanary)
	s.AwaitSyncs(widgetsID+"repaired", 3)
	s.Stop()

	s.Edit(widgetID, `{"properties": {"echo": "it was `+sentCanary+`, and is `+rotatedCanary+`"}}`)
	s.Patch("left", withoutSecret)
	s.Create("copy", plainWidget+"valuesFrom: [{path: /properties/remark, resourceRef: {name: left, path: /properties/note}}]", `putless.dev/adopt: "true"`)
	s.must(s.Azure.Put(widgetsID+"copy", `{"location": "westus2"}`))
	s.must(s.Azure.Put(theirsID, `{"location": "westus2", "tags": {"password": "canary-tag"}, "properties": {"adminPassword": "canary-theirs",
		"url": "https://a/?sig=canary-signed", "appSettings": [{"name": "SECRET_URL", "value": "https://a/canary-url"}], "secretUri": "`+vaultSecret+`"}}`))

	r := &commandRig{s, proxyRigOn(t, s.Env)}
	r.variables = append(r.variables, "AZURE_TARGET_NAMESPACES="+s.Namespace)
	for name, text := range canaryFiles() {
		path := filepath.Join(r.dir, name)
		s.must(os.MkdirAll(filepath.Dir(path), 0o700))
		s.must(os.WriteFile(path, []byte(text), 0o600))
	}
	s.must(os.Rename(viewerKubeconfig(t, s.Env), filepath.Join(r.dir, "viewer")))
	return r
}

func canaryFiles() map[string]string {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: admin}\n"
	object := func(name, spec string) string {
		return "---\napiVersion: putless.dev/v1alpha1\nkind: ARMResource\nmetadata: {name: " + name + "}\nspec:" + strings.ReplaceAll("\n"+spec, "\n", "\n  ") + "\n"
	}
	copying := func(name, source, path string) string {
		return object(name, plainWidget+"valuesFrom: [{path: /properties/"+name+", resourceRef: {name: "+source+", path: "+path+"}}]")
	}
	body := func(n int) string {
		return fmt.Sprintf(`{"id": "%s", "properties": {"size": %d, "tier": "a", "adminPassword": "canary-file-%[2]d"}}`, widgetID, n)
	}
	return map[string]string{
		"plan.yaml": secret + "stringData: {password: canary-planned}\n" + object("heir2", plainWidget+"name: widget") +
			copying("byrule", "ruled", "/properties/custom") + copying("whole", "ruled", "/properties") + copying("pair", "ruled", "/properties/pairs/0/value") +
			object("computed", plainWidget+
				"inputs: [{name: custom, resourceRef: {name: ruled, path: /properties/custom}}]\nvaluesFrom: [{path: /properties/computed, expression: inputs.custom.reverse()}]"),
		"left.yaml": object("left", plainWidget) + object("refused", plainWidget) + object("widget", plainWidget),
		"literal.yaml": object("literal", "type: Microsoft.Network/routeTables\napiVersion: '2024-05-01'\nbody: {tags: canary-tags, properties: {mode: canary-mode, password: canary-unknown}}") +
			object("misshapen", "type: Microsoft.Network/routeTables\napiVersion: '2024-05-01'\nbody: canary-body\nparent: {id: /, name: a}"),
		"demo.yaml":        secret + "data: {password: " + base64.StdEncoding.EncodeToString([]byte(sentCanary)) + "}\n" + object("database", database),
		"broken/star.yaml": secret + "stringData:\n  password: *canary-star\n",
		"tag.yaml":         secret + "stringData:\n  password: !!int canary-tag\n",
		"template.yaml":    secret + "stringData:\n  password: {{canary-template}}\n",
		"separator.yaml":   secret + "--- canary-separator\n",
		"types.yaml":       secret + "data: {a: canary-not-base64}\nstringData: {b: [canary-list]}\n" + object("database", database),
		"json/broken.json": `{"password": canary-bare}`,
		"before.json":      body(1),
		"after.json":       body(2),
		"cases.jsonl":      fmt.Sprintf(`{"name": "resized", "id": "%s", "desired": {}, "baseline": %s, "observed": %s, "expect": "skip"}`, widgetID, body(1), body(2)),
		"anchor.config":    "apiVersion: v1\nkind: Config\nusers:\n- name: u\n  user: {token: *canary-token}\n",
		"proxy.config":     "{clusters: [{name: c, cluster: {server: 'https://127.0.0.1:1', proxy-url: 'ftp://u:canary-proxy@127.0.0.1:1'}}], contexts: [{name: c, context: {cluster: c}}], current-context: c, apiVersion: v1, kind: Config}",
		"broken.pem":       "-----BEGIN PRIVATE KEY-----\n" + base64.StdEncoding.EncodeToString([]byte(sentCanary)) + "\n-----END PRIVATE KEY-----\n",
	}
}

func (r *commandRig) trials() map[string][]trial {
	const (
		star     = "line 5: put text that starts with * in quotes"
		anchor   = "anchor.config: line 5"
		quietly  = " --metrics-bind-address=0 --health-probe-bind-address=0 "
		proxying = "--listen=127.0.0.1:0 --tls-cert=tls.crt" + quietly
	)
	here, upstream := " -n "+r.scene.Namespace, " --upstream="+r.scene.Azure.URL()
	schemas, err := filepath.Abs("../../pkg/validate/testdata/schemas")
	r.scene.must(err)
	trials := map[string][]trial{
		"putless plan": {
			{args: "-f plan.yaml" + here, code: 1, shows: "computed"},
			{args: "-f plan.yaml --kubeconfig viewer" + here, code: 1, shows: "computed"},
			{args: "-f plan.yaml --operator-namespace nowhere" + here, code: 1, shows: "computed"},
			{args: "-f left.yaml --kubeconfig viewer" + here, code: 1, shows: "only the declared values"},
			{args: "-f broken", code: 2, shows: star},
			{args: "-f tag.yaml", code: 2, shows: "tag.yaml: line 5"},
			{args: "-f template.yaml", code: 2, shows: "template.yaml: line 5"},
			{args: "-f separator.yaml", code: 2, shows: "separator.yaml: line 4"},
			{args: "-f json", code: 2, shows: "broken.json"},
			{args: "-f types.yaml" + here, code: 2, shows: "types.yaml:1"},
			{args: "-f plan.yaml --kubeconfig anchor.config", code: 2, shows: anchor},
		},
		"putless validate": {
			{args: "-f plan.yaml -f demo.yaml -f literal.yaml --schemas " + schemas, code: 1, shows: "/spec/body/properties/mode"},
			{args: "-f broken -f tag.yaml -f template.yaml -f separator.yaml -f json -f types.yaml --schemas " + schemas, code: 1, shows: "put text that starts with * in quotes"},
			{args: "-f literal.yaml --cache-dir cache --schemas http://u:canary-user@127.0.0.1:1/?sig=canary-signed", code: 1, shows: "cannot be fetched"},
		},
		"putless schema": {
			{args: "-f literal.yaml --schemas " + schemas, shows: "nextHopType"},
			{args: "-f broken --schemas " + schemas, code: 2, shows: star},
		},
		"putless diff": {
			{args: "widget --patch" + here, code: 1, shows: "/properties/echo: it holds a secret"},
			{args: "repaired --last-repair" + here, shows: "/properties/pairs"},
			{args: "repaired --patch" + here, code: 1, shows: "it holds a secret"},
			{args: "widget" + here, code: 1, shows: "/properties/echo"},
			{args: "left" + here, code: 1, shows: "/properties/note"},
			{args: "left --kubeconfig viewer" + here, code: 1, shows: "/properties/note"},
			{args: "left --operator-namespace nowhere" + here, code: 1, shows: "/properties/note"},
			{args: "heir" + here, code: 1, shows: "/properties/note"},
			{args: "refused" + here, code: 1, shows: "/properties/note"},
			{args: "before.json after.json", code: 1, shows: "/properties/adminPassword"},
			{args: "before.json json/broken.json", code: 2, shows: "broken.json: line 1"},
			{args: "widget --kubeconfig proxy.config", code: 2, shows: "proxy-url"},
		},
		"putless status": {
			{args: here, shows: "Rejected"},
			{args: here + " --unmanaged", shows: "nmanaged"},
			{args: "--kubeconfig anchor.config", code: 2, shows: anchor},
		},
		"putless import": {
			{args: "--api-version 2024-01-01 " + theirsID, shows: "/properties/adminPassword"},
			{args: "--api-version 2024-01-01 " + theirsID, shows: vaultSecret},
		},
		"putless rules suggest": {
			{args: "widget" + here, shows: "/properties/echo"},
			{args: "before.json after.json", shows: "/properties/adminPassword"},
			{args: "--learned" + here, code: 1},
		},
		"putless rules test": {
			{args: "cases.jsonl", code: 1, shows: "resized"},
			{args: "json/broken.json", code: 2, shows: "line 1"},
		},
		"putless rules lint": {
			{args: "plan.yaml", shows: "problems: 0"},
			{args: "broken json", code: 1, shows: star},
		},
		"putless rules explain":  {{args: "Example.Widgets/widgets --rules-dir broken", code: 2, shows: star}},
		"putless rules generate": {{args: "--swagger json --out generated", code: 1, shows: "json"}},
		"putless demo": {
			{args: "-f broken", code: 1, shows: star},
			{args: "-f types.yaml", code: 1, shows: "Secret admin"},
			{args: "-f demo.yaml", shows: "PUTs saved"},
		},
		"putless emulator": {{shows: "is listening", serves: func(string) {}}},
		"putless proxy": {
			{args: proxying + "--tls-key=tls.key" + upstream, shows: `"Serving"`, serves: r.putThroughProxy},
			{args: proxying + "--tls-key=broken.pem" + upstream, code: 1, shows: "cannot load"},
			{args: proxying + "--tls-key=tls.key --upstream=https://u:canary-%zz@127.0.0.1:1", code: 1, shows: "upstream"},
		},
		"putless operator": {
			{args: quietly + "--kubeconfig anchor.config", code: 1, shows: anchor},
			{args: quietly + "--rules-dir broken", code: 1, shows: star},
			{args: quietly + "--scopes-file broken/star.yaml", code: 1, shows: "star.yaml"},
			{args: quietly + "--own-credential-namespaces=* --zap-log-level=7", shows: "[redacted]", serves: func(string) {}},
		},
	}
	// These read no file, no cluster and no Azure.
	for _, name := range []string{"", " help", " version", " manifests", " rules", " completion", " completion bash", " completion fish", " completion powershell", " completion zsh"} {
		trials["putless"+name] = []trial{{}}
	}
	return trials
}

// putThroughProxy sends secrets in a body that is taken, one that is skipped, one that cannot be parsed and one that is refused.
func (r *commandRig) putThroughProxy(serving string) {
	const id = widgetsID + "proxied"
	_, serving, _ = strings.Cut(serving, `"address"`)
	s, address := r.scene, regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(serving)
	body := func(password string) string {
		return `{"location": "westus2", "properties": {"adminPassword": "` + password + `"}}`
	}
	r.put(address, id, body(sentCanary))
	r.put(address, id, body(sentCanary))
	s.Edit(id, `{"properties": {"adminPassword": "canary-edited"}}`)
	r.run([]string{"diff", id, "-n", s.Namespace}, trial{code: 1, shows: "/properties/adminPassword"})

	s.refuse(id, sentCanary, rotatedCanary)
	token, err := armtest.Credential{}.GetToken(s.t.Context(), policy.TokenRequestOptions{})
	s.must(err)
	for _, text := range []string{body(rotatedCanary), `{"password": canary-bare}`} {
		request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPut, "https://"+address+id+"?api-version=2024-05-01", strings.NewReader(text))
		s.must(err)
		request.Header = http.Header{"Authorization": {"Bearer " + token.Token}, "Content-Type": {"application/json"}}
		response, err := r.client.Do(request)
		s.must(err)
		if response.Body.Close(); response.StatusCode != http.StatusBadRequest {
			s.t.Errorf("the proxy answered %s", response.Status)
		}
	}
	var baselines v1alpha1.BaselineList
	s.must(s.Client.List(s.t.Context(), &baselines))
	if found := canaryIn(fmt.Sprint(baselines)); found != "" || len(baselines.Items) == 0 {
		s.t.Errorf("there are %d Baselines, and they show %q", len(baselines.Items), found)
	}
}

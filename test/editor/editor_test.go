//go:build editor

package editor

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// manifest names its schema as the manual says to. A cursor stands at |.
const manifest = `# yaml-language-server: $schema=putless.schema.json
apiVersion: v1
kind: ConfigMap
metadata: {name: other}
data: {a: b}
---
# yaml-language-server: $schema=putless.schema.json
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata: {name: table}
spec:
  type: Microsoft.Network/routeTables
  apiVersion: "2024-05-01"
  body:
    location: westus2
    properties:
      `

func TestAnEditorCompletesAndChecksTheBody(t *testing.T) {
	e := startEditor(t)
	for text, want := range map[string]string{
		"disableBgpRoutePropagation: true":                                  "",
		"disableBgpRoutePropagation: null":                                  "",
		"routes: [{name: a, properties: {nextHopType: AValueOfTheFuture}}]": "",
		"probe: {protocol: Tcp, port: 80, interval: 5}":                     "",
		"disabeBgpRoutePropagation: true":                                   "disabeBgpRoutePropagation is not allowed",
		"disableBgpRoutePropagation: [a]":                                   "Incorrect type",
		"mode: Strikt":                                                      "Strict",
		"probe: {protocol: Http, port: 80}":                                 "port is not allowed",
		"provisioningState: Succeeded":                                      "Azure sets this",
		"mode: Basic\n  maxAgee: 1h":                                        "maxAgee is not allowed",
	} {
		if _, got := e.open(manifest + text + "\n"); (want == "") != (got == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}

	if got := e.complete(manifest + "|\n    tags: {}\n"); !slices.Contains(got, "routes") || !slices.Contains(got, "mode") || slices.Contains(got, "provisioningState") {
		t.Errorf("the members on offer are %q", got)
	}
	if got := e.complete(manifest + "routes:\n        - properties:\n            nextHopType: |\n"); !slices.Contains(got, "VirtualAppliance") {
		t.Errorf("the values on offer are %q", got)
	}
}

// editor speaks the Language Server Protocol.
type editor struct {
	t      *testing.T
	dir    string
	in     io.Writer
	out    *textproto.Reader
	serial int
}

func (e *editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func startEditor(t *testing.T) *editor {
	e := &editor{t: t, dir: t.TempDir()}
	putless := exec.CommandContext(t.Context(), "go", "run", "../../cmd/putless", "schema", "-f", "-", "--schemas", "../../pkg/validate/testdata/schemas")
	putless.Stdin, putless.Stderr = strings.NewReader(manifest), os.Stderr
	schema, err := putless.Output()
	e.must(err)
	e.must(os.WriteFile(filepath.Join(e.dir, "putless.schema.json"), schema, 0o600))

	server := exec.CommandContext(t.Context(), os.Getenv("YAML_LANGUAGE_SERVER"), "--stdio")
	server.Stderr, server.WaitDelay = os.Stderr, time.Second
	e.in, err = server.StdinPipe()
	e.must(err)
	out, err := server.StdoutPipe()
	e.must(err)
	e.must(server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The context has killed it.
	e.out = textproto.NewReader(bufio.NewReader(out))
	e.call("initialize", fmt.Sprintf(`{"processId": null, "rootUri": "file://%s", "capabilities": {"workspace": {"configuration": true}}}`, e.dir))
	e.send(`"method": "initialized", "params": {}`)
	return e
}

func (e *editor) send(members string) {
	text := `{"jsonrpc": "2.0", ` + members + "}"
	_, err := fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(text), text)
	e.must(err)
}

type message struct {
	ID             json.RawMessage
	Method         string
	Params, Result json.RawMessage
}

// settings keep the server from fetching any catalogue of schemas.
const settings = `[{"validate": true, "completion": true, "schemaStore": {"enable": false}, "kubernetesCRDStore": {"enable": false}}, {}, {}, {}, {}]`

// await answers the server's own requests meanwhile.
func (e *editor) await(wanted func(message) bool) message {
	for {
		header, err := e.out.ReadMIMEHeader()
		e.must(err)
		length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
		e.must(err)
		text, err := io.ReadAll(io.LimitReader(e.out.R, length))
		e.must(err)
		var m message
		switch e.must(json.Unmarshal(text, &m)); {
		case wanted(m):
			return m
		case m.Method == "workspace/configuration":
			e.send(fmt.Sprintf(`"id": %s, "result": %s`, m.ID, settings))
		case m.Method != "" && m.ID != nil:
			e.send(fmt.Sprintf(`"id": %s, "result": null`, m.ID))
		}
	}
}

func (e *editor) call(method, params string) json.RawMessage {
	e.serial++
	e.send(fmt.Sprintf(`"id": %d, "method": %q, "params": %s`, e.serial, method, params))
	return e.await(func(m message) bool { return m.Method == "" && string(m.ID) == strconv.Itoa(e.serial) }).Result
}

// open returns the URI of a new document, and what the server finds wrong with it.
func (e *editor) open(text string) (uri, problems string) {
	e.serial++
	uri = fmt.Sprintf("file://%s/%d.yaml", e.dir, e.serial)
	e.send(fmt.Sprintf(`"method": "textDocument/didOpen", "params": {"textDocument": {"uri": %q, "languageId": "yaml", "version": 1, "text": %q}}`, uri, text))
	var published struct {
		URI         string
		Diagnostics []struct{ Message string }
	}
	e.await(func(m message) bool {
		return m.Method == "textDocument/publishDiagnostics" && json.Unmarshal(m.Params, &published) == nil && published.URI == uri
	})
	for _, d := range published.Diagnostics {
		problems += d.Message + "\n"
	}
	return uri, problems
}

func (e *editor) complete(text string) (labels []string) {
	before, after, _ := strings.Cut(text, "|\n")
	uri, _ := e.open(before + "\n" + after)
	var list struct{ Items []struct{ Label string } }
	e.must(json.Unmarshal(e.call("textDocument/completion", fmt.Sprintf(`{"textDocument": {"uri": %q}, "position": {"line": %d, "character": %d}}`,
		uri, strings.Count(before, "\n"), len(before)-strings.LastIndex(before, "\n")-1)), &list))
	for _, item := range list.Items {
		labels = append(labels, item.Label)
	}
	return labels
}

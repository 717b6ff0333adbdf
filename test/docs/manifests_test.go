package docs_test

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/testenv"
)

var (
	// foreignGroup is of other projects' kinds, which this API server cannot judge.
	foreignGroup = regexp.MustCompile(`^(kustomize\.config\.k8s\.io|monitoring\.coreos\.com|cert-manager\.io|.*\.azure\.com)$`)
	hereDocument = regexp.MustCompile(`(?s)<<-? ?'?EOF'?[^\n]*\n(.*?)\nEOF`)
)

func TestYAMLIsValid(t *testing.T) {
	config, err := clientcmd.BuildConfigFromFlags("", testenv.BareCluster(t))
	must(t, err)
	config.QPS = -1
	_, err = envtest.InstallCRDs(config, envtest.CRDInstallOptions{Paths: []string{root + "/config/crd"}, MaxTime: time.Minute})
	must(t, err)
	api, err := client.New(config, client.Options{FieldValidation: metav1.FieldValidationStrict})
	must(t, err)

	run(t, "yaml", func(p *page, wrong func(int, string, ...any)) {
		for _, block := range p.blocks {
			streams := captures(hereDocument, block.text)
			if block.language == "yaml" || block.language == "yml" {
				streams = []string{block.text}
			}
			for _, stream := range streams {
				if err := checkStream(t, api, stream); err != nil {
					wrong(block.line, "%v", err)
				}
			}
		}
	})
}

func checkStream(t *testing.T, api client.Client, stream string) error {
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(stream))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = checkDocument(t, api, document)
		}
		if err != nil {
			return err
		}
	}
}

// checkDocument tells by its shape what a document is. Of other shapes, it checks the syntax alone.
func checkDocument(t *testing.T, api client.Client, document []byte) error {
	var value any
	if err := yaml.UnmarshalStrict(document, &value); err != nil {
		return err
	}
	switch value := value.(type) {
	case []any:
		if len(value) > 0 && field(value[0], "type") != nil {
			return checkRules(t, document)
		}
	case map[string]any:
		if value["apiVersion"] != nil && value["kind"] != nil {
			return dryRun(t, api, &unstructured.Unstructured{Object: value})
		}
		if spec := value["spec"]; spec != nil && field(spec, "template") == nil {
			if err := yaml.UnmarshalStrict(document, &v1alpha1.ARMResource{}); err != nil {
				return fmt.Errorf("as a part of an ARMResource: %w", err)
			}
		}
	}
	return nil
}

func field(value any, name string) any {
	fields, _ := value.(map[string]any)
	return fields[name]
}

func checkRules(t *testing.T, text []byte) error {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), text, 0o600))
	_, err := rules.Load(dir)
	return err
}

func dryRun(t *testing.T, api client.Client, object *unstructured.Unstructured) error {
	namespaced, err := api.IsObjectNamespaced(object)
	if meta.IsNoMatchError(err) && foreignGroup.MatchString(object.GroupVersionKind().Group) {
		return nil
	} else if err != nil {
		return err
	}
	if namespaced {
		object.SetNamespace(cmp.Or(object.GetNamespace(), "default"))
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: object.GetNamespace()}}
		if err := api.Create(t.Context(), namespace); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	return client.IgnoreAlreadyExists(api.Create(t.Context(), object, client.DryRunAll))
}

package install_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/testenv"
)

// cluster is an API server of one test's own, which starts with nothing of putless in it.
type cluster struct {
	t          *testing.T
	admin      client.Client
	config     *rest.Config
	kubeconfig string
}

func newCluster(t *testing.T) *cluster {
	t.Helper()
	c := &cluster{t: t, kubeconfig: testenv.BareCluster(t)}
	var err error
	c.config, err = clientcmd.BuildConfigFromFlags("", c.kubeconfig)
	must(t, err)
	c.config.QPS = -1
	scheme := runtime.NewScheme()
	must(t, errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	c.admin, err = client.New(c.config, client.Options{Scheme: scheme, FieldValidation: metav1.FieldValidationStrict})
	must(t, err)
	return c
}

func parse(t *testing.T, manifests []byte) (objects []*unstructured.Unstructured) {
	t.Helper()
	for stream := yaml.NewYAMLToJSONDecoder(bytes.NewReader(manifests)); ; {
		var fields map[string]any
		err := stream.Decode(&fields)
		if errors.Is(err, io.EOF) {
			return objects
		}
		must(t, err)
		if fields != nil {
			objects = append(objects, &unstructured.Unstructured{Object: fields})
		}
	}
}

// apply is kubectl apply --server-side.
func (c *cluster) apply(manifests string) {
	c.t.Helper()
	for _, object := range parse(c.t, []byte(manifests)) {
		must(c.t, c.admin.Apply(c.t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test")))
	}
}

func (c *cluster) addNamespaces(names ...string) {
	c.t.Helper()
	for _, name := range names {
		must(c.t, c.admin.Create(c.t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
}

func (c *cluster) get(namespace, name string, into client.Object) error {
	return c.admin.Get(c.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, into)
}

func (c *cluster) token(namespace, account string, spec authenticationv1.TokenRequestSpec) string {
	c.t.Helper()
	request := &authenticationv1.TokenRequest{Spec: spec}
	owner := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: account}}
	must(c.t, c.admin.SubResource("token").Create(c.t.Context(), owner, request))
	return request.Status.Token
}

func accountUser(namespace, account string) string {
	return "system:serviceaccount:" + namespace + ":" + account
}

// allows asks whether a user may do something, written as "VERB RESOURCE[.GROUP][/SUBRESOURCE] [NAMESPACE [NAME]]".
func (c *cluster) allows(user, action string) bool {
	c.t.Helper()
	words := append(strings.Fields(action), "", "")
	resource, subresource, _ := strings.Cut(words[1], "/")
	target := schema.ParseGroupResource(resource)
	if _, err := c.admin.RESTMapper().KindsFor(target.WithVersion("")); err != nil {
		c.t.Fatalf("%s would be refused for its spelling alone: %v", action, err)
	}
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: words[0], Group: target.Group, Resource: target.Resource, Subresource: subresource, Namespace: words[2], Name: words[3],
		},
	}}
	must(c.t, c.admin.Create(c.t.Context(), review))
	return review.Status.Allowed
}

// awaitInstall waits until the CRDs are served, and each of the operator's four bindings applies.
func (c *cluster) awaitInstall(namespace, account, watched string) {
	c.t.Helper()
	eventually(c.t, "the CRDs are served", func() bool {
		return c.admin.List(c.t.Context(), &v1alpha1.ARMResourceList{}) == nil && c.admin.List(c.t.Context(), &v1alpha1.BaselineList{}) == nil
	})
	for _, action := range []string{
		"watch armresources.putless.dev " + watched,
		"update leases.coordination.k8s.io " + namespace,
		"watch namespaces",
		"create tokenreviews.authentication.k8s.io",
	} {
		eventually(c.t, "the operator may "+action, func() bool { return c.allows(accountUser(namespace, account), action) })
	}
}

func (c *cluster) expectRefused(user string, actions ...string) {
	c.t.Helper()
	for _, action := range actions {
		if c.allows(user, action) {
			c.t.Errorf("%s may %s", user, action)
		}
	}
}

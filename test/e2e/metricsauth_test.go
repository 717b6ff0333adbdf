package e2e_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/putless/putless/pkg/kube/metricsauth"
	"github.com/putless/putless/pkg/testenv"
)

func TestSecureMetricsGoByRBAC(t *testing.T) {
	s := newScene(t)
	config, err := clientcmd.BuildConfigFromFlags("", testenv.Kubeconfig())
	s.must(err)
	api := kubernetes.NewForConfigOrDie(config)
	tokenOf := func(name string) string {
		accounts := api.CoreV1().ServiceAccounts(s.Namespace)
		_, err := accounts.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
		s.must(err)
		token, err := accounts.CreateToken(t.Context(), name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
		s.must(err)
		return "Bearer " + token.Status.Token
	}
	name := metav1.ObjectMeta{Name: s.Namespace + "-metrics"}
	_, err = api.RbacV1().ClusterRoles().Create(t.Context(), &rbacv1.ClusterRole{
		ObjectMeta: name, Rules: []rbacv1.PolicyRule{{NonResourceURLs: []string{"/metrics"}, Verbs: []string{"get"}}},
	}, metav1.CreateOptions{})
	s.must(err)
	_, err = api.RbacV1().ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name.Name}, Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: s.Namespace, Name: "scraper"}},
	}, metav1.CreateOptions{})
	s.must(err)

	filter, err := metricsauth.Filter(config, nil)
	s.must(err)
	handler, err := filter(logr.Discard(), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }))
	s.must(err)
	for authorization, want := range map[string]int{
		tokenOf("scraper"): http.StatusTeapot, tokenOf("stranger"): http.StatusForbidden, "Bearer forged": http.StatusUnauthorized, "": http.StatusUnauthorized,
	} {
		s.Await(func() (string, bool) {
			request, reply := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil), httptest.NewRecorder()
			request.Header.Set("Authorization", authorization)
			handler.ServeHTTP(reply, request)
			return "the answer is " + http.StatusText(reply.Code) + ", and not " + http.StatusText(want), reply.Code == want
		})
	}
}

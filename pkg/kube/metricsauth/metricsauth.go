// Package metricsauth serves metrics only to those whom the API server's RBAC lets get them.
// It is not part of the library that the manual describes, and may change in any release.
//
// controller-runtime has such a filter too. That one links the API server's own delegation, with gRPC and OpenTelemetry,
// which costs every process several MiB, whether or not it serves metrics this way.
package metricsauth

import (
	"context"
	"net/http"
	"strings"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// Filter is a FilterProvider for controller-runtime's metrics server.
func Filter(config *rest.Config, httpClient *http.Client) (server.Filter, error) {
	api, err := client.New(config, client.Options{HTTPClient: httpClient, Scheme: scheme.Scheme})
	return func(log logr.Logger, metrics http.Handler) (http.Handler, error) {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			status, err := judge(r.Context(), api, r)
			if err != nil {
				log.Error(err, "Cannot ask the API server who may read the metrics")
				status = http.StatusInternalServerError
			}
			if status != http.StatusOK {
				http.Error(w, http.StatusText(status), status)
				return
			}
			metrics.ServeHTTP(w, r)
		}), nil
	}, err
}

func judge(ctx context.Context, api client.Writer, r *http.Request) (status int, err error) {
	kind, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(kind, "Bearer") || token == "" {
		return http.StatusUnauthorized, nil
	}
	who := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	if err := api.Create(ctx, who); err != nil || !who.Status.Authenticated {
		return http.StatusUnauthorized, err
	}
	user := who.Status.User
	may := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Path: r.URL.Path, Verb: strings.ToLower(r.Method)},
	}}
	for name, values := range user.Extra {
		may.Spec.Extra[name] = authorizationv1.ExtraValue(values)
	}
	if err := api.Create(ctx, may); err != nil || !may.Status.Allowed {
		return http.StatusForbidden, err
	}
	return http.StatusOK, nil
}

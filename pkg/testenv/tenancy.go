package testenv

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// SetSecretData creates or replaces a Secret.
func (e *Env) SetSecretData(name string, data map[string]string) {
	e.t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: data}
	err := e.Client.Update(e.t.Context(), secret)
	if err != nil && client.IgnoreNotFound(err) == nil {
		err = e.Client.Create(e.t.Context(), secret)
	}
	must(e.t, err)
}

// Neighbour returns the Env of a new namespace that this Env's operator serves too, from its next Start.
func (e *Env) Neighbour() *Env {
	e.t.Helper()
	namespace := e.cluster.addNamespace(e.t)
	e.Config.TargetNamespaces = append(e.Config.TargetNamespaces, namespace)
	return &Env{Namespace: namespace, Client: client.NewNamespacedClient(e.cluster.client, namespace), Azure: e.Azure, t: e.t, cluster: e.cluster}
}

// Shard returns an Env with the same namespace and emulator, and an operator of its own that waits for Start.
func (e *Env) Shard(selector string) *Env {
	shard := &Env{Namespace: e.Namespace, Client: e.Client, Azure: e.Azure, t: e.t, cluster: e.cluster}
	shard.Config = shard.defaultConfig()
	shard.Config.ShardSelector = selector
	e.t.Cleanup(func() {
		shard.Stop()
		if e.t.Failed() {
			e.t.Logf("the log of the shard %s:\n%s", selector, shard.Log())
		}
	})
	return shard
}

package cli

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/putless/putless/pkg/internal/yamlerror"
)

var errNoCluster = errors.New("no Kubernetes cluster is configured: pass --kubeconfig or set KUBECONFIG")

func clusterConfig(loader clientcmd.ClientConfig) (*rest.Config, error) {
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errNoCluster
	} else if err != nil {
		return nil, fmt.Errorf("cannot load the kubeconfig: %w", withoutCredentials(err, loader.ConfigAccess().GetLoadingPrecedence()))
	}
	if _, err := url.Parse(config.Host); err != nil && strings.Contains(config.Host, "@") {
		return nil, errors.New("cannot load the kubeconfig: its server is not a URL")
	}
	return config, nil
}

// withoutCredentials replaces those of client-go's errors that quote a kubeconfig, where a token or a password may be.
func withoutCredentials(err error, files []string) error {
	load := func(text []byte) error {
		_, err := clientcmd.Load(text)
		return err
	}
	for _, file := range files {
		text, _ := os.ReadFile(file) // One that cannot be read loads as empty, and client-go's error stands.
		if broken := load(text); broken != nil {
			return fmt.Errorf("%s: %w", file, yamlerror.Explain(broken, text, load))
		}
	}
	if strings.Contains(err.Error(), "'proxy-url'") {
		return errors.New("its proxy-url must be an http, https or socks5 URL")
	}
	return err
}

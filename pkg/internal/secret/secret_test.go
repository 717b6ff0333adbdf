package secret

import (
	"strings"
	"testing"
)

func TestEveryShapeOfCredentialIsFound(t *testing.T) {
	for text, want := range map[string]bool{
		"Endpoint=sb://x/;SharedAccessKey=abc": true,
		"Password = abc":                       true,
		`{"token": "abc"}`:                     true,
		"https://x/y?sv=1&sig=abc":             true,
		"postgres://admin:abc@x/db":            true,
		"-----BEGIN RSA PRIVATE KEY-----":      true,
		"Bearer abc":                           true,
		"curl -H 'Authorization: Token abc'":   true,
		"Basic dXNlcjpwdw==":                   true,
		"eyJhbGciOiJub25lIn0.eyJhIjoxfQ.":      true,
		"SharedKey account:abc":                true,
		"sig=abc&sv=1":                         true,
		"setup.sh --db-password abc":           true,
		"curl -H 'x-api-key: abc'":             true,
		"https://hooks.slack.com/services/a/b": true,
		"Basic tier":                           false,
		"Basic":                                false,
		"the bearer of news":                   false,
		"Microsoft.Authorization/locks/write":  false,
		"the key of the password":              false,
		"https://x:443/y?size=1":               false,
		"admin@example.com":                    false,
		"-----BEGIN CERTIFICATE-----":          false,
	} {
		if got := HasCredential(text); got != want {
			t.Errorf("HasCredential(%q) = %v", text, got)
		}
	}
}

// In these bodies, the values that hold s3 or are 3333 are the secrets.
func TestSecretsAreToldFromTheirNeighbours(t *testing.T) {
	for _, body := range []string{
		`{"adminPassword": "s3", "accessKey2": "s3", "APIKEY": "s3", "DB_PASS": "s3", "API_KEY_PROD": "s3", "PASSWORD_SERVER": "s3", "sasUri": "s3", "key": "s3"}`,
		`{"secretName": "a", "secretRef": "a", "keyUrl": "a", "accessKeyId": "a", "creationToken": "a"}`,
		`{"SECRET_URL": "https://a/s3", "secretWebhookUri": "https://s3", "TOKEN_URL": "https://a/s3", "apiKeyEndpoint": "s3", "DB_PASSWORD_URL": "https://a/secrets/s3"}`,
		`{"passwordSecretUri": "https://a.vault.azure.net/secrets/b/1", "SECRET_URL": "@Microsoft.KeyVault(SecretUri=a)", "secretUri": "/subscriptions/a",
			"tokenEndpoint": "https://login.example/a/oauth2/v2.0/token", "secretUrl": "https://a.vault.azure.net.example/secrets/b?x=s3"}`,
		`[{"name": "SECRET_URL", "value": "https://a/s3"}, {"name": "SECRET_URL", "value": "https://a.vault.azure.net/secrets/b"}, {"name": "SECRET_ID", "value": "s3"},
			{"name": "TOKEN_URL", "value": "https://a/token"}, {"name": "SITE_URL", "value": "https://a"}]`,
		`{"tags": {"password": "s3", "db-password": "s3", "apiKey": "s3", "primaryKey": "s3", "SECRET_URL": "s3", "sasUrl": "s3", "token": "s3"}, "nodeLabels": {"secret": "s3"}}`,
		`{"tags": {"key": "a", "costKey": "a", "secretName": "a", "password-expiry": "a", "has-secrets": "true", "secret": "https://a.vault.azure.net/secrets/b", "authorization": "a"}}`,
		`{"permissions": {"keys": ["all", "purge"], "secrets": ["get"]}, "keys": ["s3"], "passwords": ["s3"], "key": {"keys": ["_id"]}}`,
		`{"secrets": {"a": "s3", "dbName": "s3", "url": "s3"}, "x": {"secrets": [{"name": "a", "value": "s3", "keyVaultUrl": "a", "identity": "system"}]}}`,
		`{"credentials": {"username": "a", "server": "a", "password": "s3", "header": {"x-mine": ["s3"]}, "authorization": {"scheme": "Basic", "parameter": "s3"}}}`,
		`{"connectionStrings": [{"name": "a", "type": "SQLAzure", "connectionString": "s3"}], "x": {"connectionStrings": {"a": {"type": "MySql", "value": "s3"}}}}`,
		`{"protectedSettings": {"storageAccountName": "s3", "tags": {"a": "s3"}}, "settings": {"storageAccountName": "a"}}`,
		`[{"value": "s3", "name": "DB_PASSWORD"}, {"name": "SECRET_NAME", "value": "a"}, {"key": "token", "value": "s3"}, {"headerName": "Authorization", "headerValue": "s3"}]`,
		`[{"type": "SecureString", "value": "s3"}, {"type": "secureObject", "defaultValue": {"name": "s3"}}, {"isSecret": true, "value": "s3"}, {"isSecret": false, "value": "a"}]`,
		`{"password": {"type": "AzureKeyVaultSecret", "secretName": "a", "store": {"parameters": {"a": "b"}}}, "accountKey": {"value": "s3"}}`,
		`{"partitionKey": {"paths": ["/a"], "kind": "Hash"}, "shardKey": {"a": "Hash"}, "uniqueKeys": [{"paths": ["/a"]}], "taints": [{"key": "a", "effect": "NoSchedule"}]}`,
		`{"publicKeys": [{"path": "a", "keyData": "a"}], "sshKey": "ssh-rsa AAAA me@host", "privateKeyData": "s3", "tags": {"key1": "a", "b": "Password=s3"}}`,
		`{"passwordAuth": "Enabled", "token": "", "secret": "/subscriptions/a", "apiKey": "@Microsoft.KeyVault(SecretUri=a)", "pwd": "[parameters('a')]"}`,
		`{"password": 3333, "maxTokens": 4096, "tokenLifetime": 5, "env": [{"name": "MAX_TOKENS", "value": 5}]}`,
		`{"headers": {"Authorization": "s3", "Cookie": "s3", "Accept": "a"}, "authorization": {"role": "a"}, "SECRET_ID": "s3", "secretId": "https://a/b"}`,
		`{"ruled": {"name": "s3"}, "stored": {"name": "s3"}}`,
	} {
		under := func(prefix string) func(string) bool {
			return func(pointer string) bool { return strings.HasPrefix(pointer, prefix) }
		}
		values := Test{Ruled: under("/ruled"), Stored: under("/stored")}.Scan([]byte(body))
		if len(values) == 0 {
			t.Errorf("no value in %s", body)
		}
		for _, v := range values {
			if want := strings.Contains(v.Text, "s3") || v.Text == "3333"; v.Secret() != want {
				t.Errorf("%s: secret is %t in %s", v.Path, v.Secret(), body)
			}
		}
	}
}

func TestWhereABodyHasNoValueThePlaceDecides(t *testing.T) {
	isSecret := Test{}.In([]byte(`{"passwordAuth": "Enabled", "pwd": "", "env": [{"name": "TOKEN", "value": "a"}], "secrets": [{"name": "a"}]}`))
	for pointer, want := range map[string]bool{
		"/passwordAuth": false, "/pwd": true, "/ENV/0/value": true, "/env/0": false, "/secrets/0": true, "/secrets/0/name": false, "/permissions/keys/-": false,
		"/secretUri": false, "/secretId": false, "/tags/password": true, "/tags/key": false,
	} {
		if isSecret(pointer) != want {
			t.Errorf("%s: secret is %t", pointer, !want)
		}
	}
}

func TestAnEmptySecretIsUnsetOnlyIfItsFeatureIsUnused(t *testing.T) {
	values := Test{}.Scan([]byte(`{"a": {"connectionString": "", "containerName": ""}, "b": {"password": "", "token": "", "user": "me"},
		"c": {"radiusServerSecret": "", "radiusServerAddress": "", "adminPassword": ""}}`))
	unset := Unset(values, func(pointer string) bool {
		return pointer == "/a/connectionString" || pointer == "/c/radiusServerSecret" || pointer == "/c/adminPassword"
	})
	for path, want := range map[string]bool{"/a/connectionString": true, "/b/password": false, "/c/radiusServerSecret": true, "/c/adminPassword": false} {
		if unset[path] != want {
			t.Errorf("%s: unset is %t", path, !want)
		}
	}
}

func BenchmarkHasCredential(b *testing.B) {
	long := strings.Repeat("x", 1_500_000)
	for name, text := range map[string]string{"plain": long, "with a mark": long + "="} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				HasCredential(text)
			}
		})
	}
}

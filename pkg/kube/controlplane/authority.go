package controlplane

import (
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// authority signs the certificates of users. Its key signs the tokens of service accounts too, and is every user's own: all of it is thrown away.
type authority struct {
	certificate *x509.Certificate
	key         crypto.Signer
	keyPEM      []byte
}

func newAuthority() (a authority, err error) {
	if a.keyPEM, err = keyutil.MakeEllipticPrivateKeyPEM(); err != nil {
		return a, err
	}
	key, err := keyutil.ParsePrivateKeyPEM(a.keyPEM)
	if err != nil {
		return a, err
	}
	a.key = key.(crypto.Signer)
	a.certificate, err = cert.NewSelfSignedCACert(cert.Config{CommonName: "putless", NotBefore: time.Now().Add(-time.Hour)}, a.key)
	return a, err
}

func certificatePEM(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der})
}

func (a authority) certify(user string, groups []string) ([]byte, error) {
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: user, Organization: groups}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		NotBefore: a.certificate.NotBefore, NotAfter: a.certificate.NotAfter,
	}, a.certificate, a.key.Public(), a.key)
	return certificatePEM(der), err
}

# ASO reads its roots once, at start. So it trusts a CA that stays, and the proxy's own certificate can be renewed under it.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: putless-selfsigned
  namespace: azureserviceoperator-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: putless-ca
  namespace: azureserviceoperator-system
spec:
  isCA: true
  commonName: putless proxy CA
  duration: 87600h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  secretName: putless-ca
  issuerRef: {kind: Issuer, name: putless-selfsigned}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: putless-ca
  namespace: azureserviceoperator-system
spec:
  ca: {secretName: putless-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: putless-proxy
  namespace: azureserviceoperator-system
spec:
  commonName: localhost
  dnsNames: [localhost]
  ipAddresses: [127.0.0.1]
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  secretName: putless-proxy-tls
  issuerRef: {kind: Issuer, name: putless-ca}

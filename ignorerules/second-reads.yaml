# Settings that a GET of the resource returns as nulls, and a GET of one child shows.

- type: [Microsoft.Web/sites, Microsoft.Web/sites/slots]
  adr: 0026-a-second-read
  alsoRead:
    - {get: config/web, at: /properties/siteConfig}
  cases:
    - name: someone allows an old TLS version
      desired: {properties: {siteConfig: {minTlsVersion: "1.2"}}}
      baseline: {properties: {siteConfig: {minTlsVersion: "1.2"}}}
      observed: {properties: {siteConfig: {minTlsVersion: "1.0"}}}
      expect: put

# Settings that a GET of the resource hides, and a second GET shows.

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

# A job's GET has its children only if it asks for them, and a PUT replaces them.
- type: Microsoft.StreamAnalytics/streamingjobs
  adr: 0026-a-second-read
  alsoRead:
    - {query: {$expand: "inputs,outputs,functions,transformation"}, at: /properties}
  cases:
    - name: someone edits a declared query
      desired: {properties: {transformation: {properties: {query: SELECT a}}}}
      baseline: {properties: {transformation: {properties: {query: SELECT a}}}}
      observed: {properties: {transformation: {properties: {query: SELECT b}}}}
      expect: put

schema: ${PERENE_SCHEMA:http://127.0.0.1:8000/graphql}
documents: src/queries.graphql
generates:
  src/api.ts:
    plugins: [typescript-operations, typed-document-node]
    config:
      documentMode: string
      enumsAsTypes: true
      useTypeImports: true
      scalars: { DateTime: string, Date: string, Url: string, JSON: unknown }

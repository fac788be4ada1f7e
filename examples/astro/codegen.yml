schema: ../../schema.graphql
documents: src/queries.graphql
generates:
  src/api.ts:
    plugins: [typescript-operations, typed-document-node]
    config:
      documentMode: string
      enumsAsTypes: true
      useTypeImports: true
      scalars: { DateTime: string, JSON: unknown }

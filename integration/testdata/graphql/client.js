// An Apollo Client application. The query parameter "link" selects its transport.
import { ApolloClient, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { BatchHttpLink } from "@apollo/client/link/batch-http";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";

async function sha256(text) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).toHex();
}

const links = {
  plain: new HttpLink(),
  batched: new BatchHttpLink(),
  persisted: new PersistedQueryLink({ sha256 }).concat(new HttpLink()),
  "persisted-batched": new PersistedQueryLink({ sha256 }).concat(new BatchHttpLink()),
};
const link = links[new URLSearchParams(location.search).get("link")];
const client = new ApolloClient({ link, cache: new InMemoryCache(), defaultOptions: { query: { fetchPolicy: "no-cache" } } });

async function show(...requests) {
  const results = await Promise.all(requests);
  document.querySelector("output").textContent = JSON.stringify(results.map(({ data }) => data));
}

const query = (text, variables) => client.query({ query: gql(text), variables });
const mutate = (text) => client.mutate({ mutation: gql(text) });
const handlers = {
  Find: () => show(query("query Find($search: String) { books(search: $search) { title } }", { search: document.querySelector("input").value })),
  Details: () => show(query("query Details { book(id: 0) { author } }"), query("query Total { likeCount }")),
  Like: () => show(mutate("mutation Like { like(id: 0) { likes } }")),
  Mixed: () => show(query("query Total { likeCount }"), mutate("mutation Second { like(id: 1) { likes } }")),
  Aliased: () => show(mutate("mutation Books { books: like(id: 1) { likes } }")),
};
for (const [textContent, onclick] of Object.entries(handlers)) {
  document.body.append(Object.assign(document.createElement("button"), { textContent, onclick }));
}
show(query("query All { books { title } }"));

// An Apollo Server with batching and automatic persisted queries. It prints its URL.
const { ApolloServer } = require("@apollo/server");
const { startStandaloneServer } = require("@apollo/server/standalone");

const books = ["Emma", "Ulysses"].map((title, index) => ({ id: index, title, author: ["Austen", "Joyce"][index], likes: 0 }));
const server = new ApolloServer({
  allowBatchedHttpRequests: true,
  typeDefs: `type Book { id: Int, title: String, author: String, likes: Int }
    type Query { books(search: String): [Book], book(id: Int): Book, likeCount: Int }
    type Mutation { like(id: Int): Book }`,
  resolvers: {
    Query: {
      books: (_, { search = "" }) => books.filter((book) => book.title.includes(search)),
      book: (_, { id }) => books[id],
      likeCount: () => books.reduce((sum, book) => sum + book.likes, 0),
    },
    Mutation: { like: (_, { id }) => Object.assign(books[id], { likes: books[id].likes + 1 }) },
  },
});
startStandaloneServer(server, { listen: { host: "127.0.0.1", port: 0 } }).then(({ url }) => console.log(url));

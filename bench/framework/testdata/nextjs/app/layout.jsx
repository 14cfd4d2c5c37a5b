export default function Layout({ children }) {
  return <html lang="en"><body><h1>Products</h1><ul>{children}</ul></body></html>;
}

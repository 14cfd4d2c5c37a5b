"use client";
import { useEffect, useState } from "react";
import { listProducts, Products } from "../../products";

// The server renders half of the rows, and nothing shows that more will follow.
export default function FetchedProducts({ id }) {
  const [products, setProducts] = useState(listProducts(id).slice(0, 5));
  useEffect(() => void fetch(`/api/${id}`).then((response) => response.json()).then(setProducts), [id]);
  return <Products products={products} />;
}

"use client";
import dynamic from "next/dynamic";
import { listProducts, Products } from "../../products";

const LazyPrice = dynamic(() => import("./price"), { ssr: false, loading: () => "Loading…" });

// Only the later pages load the component, so the earlier ones predict nothing.
export default function LazyProducts({ id }) {
  return <Products products={listProducts(id)} renderPrice={(price) => (id > 5 ? <LazyPrice price={price} /> : price)} />;
}

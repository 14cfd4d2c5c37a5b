import { Suspense } from "react";
import { listProducts, Products } from "../../products";

export const dynamic = "force-dynamic";

async function StreamedProducts({ products }) {
  await new Promise((resolve) => setTimeout(resolve, 50));
  return <Products products={products} />;
}

export default async function Page({ params }) {
  const products = listProducts((await params).id);
  return (
    <>
      <Products products={products.slice(0, 5)} />
      <Suspense fallback={<li>Loading…</li>}><StreamedProducts products={products.slice(5)} /></Suspense>
    </>
  );
}

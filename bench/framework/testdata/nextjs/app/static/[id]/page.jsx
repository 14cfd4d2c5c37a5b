import { listPages, listProducts, Products } from "../../products";

export const generateStaticParams = listPages;

export default async function Page({ params }) {
  return <Products products={listProducts((await params).id)} />;
}

import { listPages } from "../../products";
import LazyProducts from "./lazy";

export const generateStaticParams = listPages;

export default async function Page({ params }) {
  return <LazyProducts id={(await params).id} />;
}

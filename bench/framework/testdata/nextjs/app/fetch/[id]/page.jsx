import { listPages } from "../../products";
import FetchedProducts from "./fetched";

export const generateStaticParams = listPages;

export default async function Page({ params }) {
  return <FetchedProducts id={(await params).id} />;
}

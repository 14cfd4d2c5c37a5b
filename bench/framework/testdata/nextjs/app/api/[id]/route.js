import { listProducts } from "../../products";

export async function GET(_, { params }) {
  return Response.json(listProducts((await params).id));
}

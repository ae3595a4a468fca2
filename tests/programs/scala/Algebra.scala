import scala.concurrent._
import scala.concurrent.ExecutionContext.Implicits.global

sealed trait Term { def +(other: Term): Term = Sum(this, other); def *(other: Term): Term = Product(this, other) }
case class Number(value: BigInt) extends Term
case object X extends Term
case class Sum(left: Term, right: Term) extends Term
case class Product(left: Term, right: Term) extends Term

object Algebra extends App {
  implicit class Lifted(value: Int) { def term: Term = Number(value) }

  def derive(term: Term): Term = term match {
    case Number(_) => 0.term
    case X => 1.term
    case Sum(a, b) => derive(a) + derive(b)
    case Product(a, b) => derive(a) * b + a * derive(b)
  }

  val results = for (power <- 1 to 5) yield Future(derive(List.fill[Term](power)(X).reduce(_ * _)))
  Await.result(Future.sequence(results), duration.Duration.Inf).foreach(println)
}

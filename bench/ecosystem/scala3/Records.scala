package records

import scala.compiletime.{constValueTuple, summonAll}
import scala.deriving.Mirror

enum Json:
  case Text(value: String)
  case Number(value: BigDecimal)
  case Items(values: Seq[Json])
  case Fields(values: Seq[(String, Json)])

  def show: String = this match
    case Text(value)    => s"\"$value\""
    case Number(value)  => value.toString
    case Items(values)  => values.map(_.show).mkString("[", ",", "]")
    case Fields(values) => values.map((name, value) => s"\"$name\":${value.show}").mkString("{", ",", "}")

trait Writer[A]:
  extension (value: A) def json: Json

object Writer:
  given Writer[String] = Json.Text(_)
  given [A: Numeric] => Writer[A] = value => Json.Number(BigDecimal(value.toString))
  given [A: Writer] => Writer[List[A]] = values => Json.Items(values.map(_.json))

  def product[A <: Product](names: List[Any], writers: List[Any]): Writer[A] = value =>
    Json.Fields(names.lazyZip(writers).lazyZip(value.productIterator.toList).map: (name, writer, field) =>
      name.toString -> writer.asInstanceOf[Writer[Any]].json(field))

  inline def derived[A <: Product](using mirror: Mirror.ProductOf[A]): Writer[A] =
    product(constValueTuple[mirror.MirroredElemLabels].toList, summonAll[Tuple.Map[mirror.MirroredElemTypes, Writer]].toList)

trait Monad[F[_]]:
  def pure[A](value: A): F[A]
  extension [A](first: F[A])
    def flatMap[B](next: A => F[B]): F[B]
    def map[B](change: A => B): F[B] = flatMap(change.andThen(pure))

final case class State[S, A](run: S => (S, A))

given [S] => Monad[[A] =>> State[S, A]]:
  def pure[A](value: A) = State((_, value))
  extension [A](first: State[S, A])
    def flatMap[B](next: A => State[S, B]) = State: state =>
      val (later, value) = first.run(state)
      next(value).run(later)

def traverse[F[_]: Monad as monad, A, B](values: List[A])(step: A => F[B]): F[List[B]] =
  values.foldRight(monad.pure(List.empty[B])): (value, rest) =>
    for head <- step(value); tail <- rest yield head :: tail

case class Line(item: String, count: Int, price: Double) derives Writer
case class Order(number: Long, customer: String, lines: List[Line]) derives Writer

@main def report(): Unit =
  val lines = for item <- List("quince", "fig", "medlar"); count <- 1 to 2 yield Line(item, count, item.length * 0.5)
  val numbered = traverse[[A] =>> State[Long, A], (String, List[Line]), Order](lines.groupBy(_.item).toList.sortBy(_._1)):
    (name, own) => State(next => (next + 1, Order(next, name.capitalize, own)))
  numbered.run(100)._2.foreach(order => println(order.json.show))

package calculator

import kotlin.properties.Delegates

sealed interface Term {
    data class Number(val value: Double) : Term
    data class Name(val text: String) : Term
    data class Operation(val operator: Operator, val left: Term, val right: Term) : Term
}

enum class Operator(val sign: Char, val apply: (Double, Double) -> Double) {
    PLUS('+', Double::plus), MINUS('-', Double::minus), TIMES('*', Double::times), OVER('/', Double::div)
}

@JvmInline
value class Place(val index: Int)

fun interface Parser<out T> {
    fun parse(text: String, at: Place): Pair<T, Place>?
}

inline fun <T, R> Parser<T>.map(crossinline change: (T) -> R) = Parser { text, at ->
    parse(text, at)?.let { (value, next) -> change(value) to next }
}

infix fun <A, B> Parser<A>.then(other: Parser<B>) = Parser { text, at ->
    parse(text, at)?.let { (first, next) -> other.map { first to it }.parse(text, next) }
}

infix fun <T> Parser<T>.or(other: Parser<T>) = Parser { text, at -> parse(text, at) ?: other.parse(text, at) }

fun <T> Parser<T>.many() = Parser { text, at ->
    val steps = generateSequence(parse(text, at)) { parse(text, it.second) }.toList()
    steps.map { it.first } to (steps.lastOrNull()?.second ?: at)
}

fun token(pattern: String) = Parser { text, at ->
    Regex("\\s*($pattern)").matchAt(text, at.index)?.run { groupValues[1] to Place(range.last + 1) }
}

object Grammar {
    private val atom: Parser<Term> by lazy {
        token("[0-9.]+").map { Term.Number(it.toDouble()) } or token("[a-z]+").map(Term::Name) or
            (token("\\(") then Parser { text, at -> sum.parse(text, at) } then token("\\)")).map { it.first.second }
    }

    private fun chain(part: Parser<Term>, signs: String) = (part then (token(signs) then part).many()).map { (first, rest) ->
        rest.fold(first) { left, (sign, right) -> Term.Operation(Operator.entries.single { it.sign in sign }, left, right) }
    }

    val sum: Parser<Term> by lazy { chain(chain(atom, "[*/]"), "[-+]") }
}

class Sheet(private val cells: MutableMap<String, Term> = linkedMapOf()) : Map<String, Term> by cells {
    var edits: Int by Delegates.observable(0) { property, _, new -> println("${property.name} = $new") }

    operator fun String.invoke(formula: String) {
        cells[this] = requireNotNull(Grammar.sum.parse(formula, Place(0))) { "bad formula: $formula" }.first
        edits++
    }

    fun valueOf(term: Term): Double = when (term) {
        is Term.Number -> term.value
        is Term.Name -> valueOf(getValue(term.text))
        is Term.Operation -> with(term) { operator.apply(valueOf(left), valueOf(right)) }
    }
}

fun Term.parts(): Sequence<Term> = sequence {
    yield(this@parts)
    if (this@parts is Term.Operation) yieldAll(left.parts() + right.parts())
}

inline fun <reified T : Term> Sheet.count() = values.sumOf { term -> term.parts().count { it is T } }

fun main() {
    val sheet = Sheet().apply {
        "price"("12.5 * 4")
        "tax"("price * (7 + 12) / 100")
    }
    sheet.entries.sortedBy { it.key }.forEach { (name, term) -> println("$name: ${sheet.valueOf(term)}") }
    println(runCatching { sheet.count<Term.Name>() }.getOrElse { -1 })
}

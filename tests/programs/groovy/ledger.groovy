import groovy.json.*
import groovy.transform.*

trait Priced {
    BigDecimal total() { price * count }
}

@Canonical
class Entry implements Priced {
    String account
    BigDecimal price
    int count
}

class Anything {
    def methodMissing(String name, arguments) { "$name(${arguments.join(', ')})" }
}

def random = new Random(1)
def entries = (1..20000).collect { new Entry("a${random.nextInt(7)}", random.nextInt(999) / 100, random.nextInt(9)) }
def totals = entries.groupBy { it.account }.collectEntries { account, some -> [account, some*.total().sum()] }.sort()
println new JsonBuilder(totals).toString()

Integer.metaClass.squared = { -> delegate * delegate }
println((1..2000)*.squared().findAll { it % 3 }.sum())
println new Anything().whatever(1, 'two')

def page = new StringWriter()
new groovy.xml.MarkupBuilder(page).accounts { totals.each { name, sum -> account(id: name, sum) } }
println new XmlSlurper().parseText(page.toString()).account*.text()

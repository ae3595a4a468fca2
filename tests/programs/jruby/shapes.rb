require 'set'

SHAPES = { Square: ->(side) { side**2 }, Triangle: ->(side) { Rational(side**2, 2) } }.map do |name, area|
  Object.const_set(name, Struct.new(:side) { define_method(:area) { area.call(side) } })
end

random = Random.new(1)
shapes = Array.new(50_000) { SHAPES.sample(random: random).new(random.rand(100)) }
File.write('areas.txt', shapes.group_by(&:class).transform_values { |some| some.sum(&:area) }.inspect)
puts File.stat('areas.txt').size, shapes.to_set.size

fibonacci = Enumerator.new do |out|
  a, b = 0, 1
  loop { out << a; a, b = b, a + b }
end
200.times { fibonacci.next }
puts fibonacci.next, fibonacci.lazy.select(&:even?).first(5).inspect

puts 'the quick brown fox'.gsub(/\b(\w)(\w*)/) { "#{$2}#{$1}ay" }
puts java.util.TreeSet.new(%w[pear fig apple]).to_a.inspect
begin
  nil.area
rescue NoMethodError => error
  puts error.name
end

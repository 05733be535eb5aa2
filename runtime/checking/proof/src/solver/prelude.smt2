; A float is its 64 bits.
(define-sort Bits () (_ BitVec 64))
(define-fun float ((x Bits)) (_ FloatingPoint 11 53) ((_ to_fp 11 53) x))
(define-fun size ((x Bits)) Bits (bvand x #x7fffffffffffffff))
(define-fun negated ((x Bits)) Bits (bvxor x #x8000000000000000))
(define-fun minus ((x Bits)) Bool (= ((_ extract 63 63) x) #b1))
(define-fun zero ((x Bits)) Bool (= (size x) #x0000000000000000))
(define-fun infinite ((x Bits)) Bool (= (size x) #x7ff0000000000000))
(define-fun nan ((x Bits)) Bool (bvugt (size x) #x7ff0000000000000))
(define-fun rank ((x Bits)) Bits (ite (minus x) (bvnot (size x)) x))
(define-fun equal ((x Bits) (y Bits)) Bool (and (not (nan x)) (or (= x y) (and (zero x) (zero y)))))
(define-fun at_most ((x Bits) (y Bits)) Bool (and (not (nan x)) (not (nan y)) (or (bvsle (rank x) (rank y)) (and (zero x) (zero y)))))
(define-fun less ((x Bits) (y Bits)) Bool (and (at_most x y) (not (equal x y))))
(define-fun gap ((x Bits) (y Bits)) Bits (ite (bvult x y) (bvsub y x) (bvsub x y)))
(define-fun is_power ((x Bits)) Bool (= ((_ extract 51 0) x) #x0000000000000))

; These hold of every result of their operation, and are much cheaper than its circuit.
(define-fun sum_may_be ((x Bits) (y Bits) (sum Bits)) Bool (and
  (= (nan sum) (or (nan x) (nan y) (and (infinite x) (= x (negated y)))))
  (or (nan sum) (and
    (= (less sum #x0000000000000000) (less x (negated y)))
    (= (zero sum) (equal x (negated y)))
    (ite (minus y) (at_most sum x) (at_most x sum))
    (ite (minus x) (at_most sum y) (at_most y sum))
    (=> (zero y) (equal sum x)) (=> (zero x) (equal sum y))
    (=> (or (infinite x) (infinite y)) (infinite sum))
    (=> (and (bvult (size x) #x7fd0000000000000) (bvult (size y) #x7fd0000000000000)) (not (infinite sum)))))))
(define-fun product_may_be ((x Bits) (y Bits) (product Bits)) Bool (and
  (= (nan product) (or (nan x) (nan y) (and (zero x) (infinite y)) (and (infinite x) (zero y))))
  (or (nan product) (and
    (= (minus product) (xor (minus x) (minus y)))
    (ite (bvult (size y) #x3ff0000000000000) (bvule (size product) (size x)) (bvuge (size product) (size x)))
    (ite (bvult (size x) #x3ff0000000000000) (bvule (size product) (size y)) (bvuge (size product) (size y)))
    (=> (or (infinite x) (infinite y)) (infinite product))
    (=> (and (bvult (size x) #x5fe0000000000000) (bvult (size y) #x5fe0000000000000)) (not (infinite product)))))))
(define-fun quotient_may_be ((x Bits) (y Bits) (quotient Bits)) Bool (and
  (= (nan quotient) (or (nan x) (nan y) (and (zero x) (zero y)) (and (infinite x) (infinite y))))
  (or (nan quotient) (and
    (= (minus quotient) (xor (minus x) (minus y)))
    (ite (bvult (size y) #x3ff0000000000000) (bvuge (size quotient) (size x)) (bvule (size quotient) (size x)))
    (ite (bvult (size x) (size y)) (bvule (size quotient) #x3ff0000000000000) (bvuge (size quotient) #x3ff0000000000000))
    (=> (or (zero x) (infinite y)) (zero quotient))
    (=> (or (infinite x) (zero y)) (infinite quotient))))))

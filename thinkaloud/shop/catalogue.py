from dataclasses import dataclass


@dataclass(frozen=True)
class Product:
    slug: str  # also names its drawing in templates/drawings.html
    name: str
    glaze: str
    price_cents: int
    size: str
    description: str


PRODUCTS = {
    product.slug: product
    for product in (
        Product(
            slug="mug",
            name="Morning mug",
            glaze="Harbour blue",
            price_cents=2800,
            size="Holds 350 ml",
            description="A generous mug with a thin rim and a handle that fits three fingers.",
        ),
        Product(
            slug="bowl",
            name="Everyday bowl",
            glaze="Moss",
            price_cents=3400,
            size="18 cm across",
            description="Deep enough for noodles and wide enough for salad. It stacks neatly.",
        ),
        Product(
            slug="vase",
            name="Bud vase",
            glaze="Terracotta",
            price_cents=2600,
            size="14 cm tall",
            description="A narrow neck that holds a single stem upright on a windowsill.",
        ),
        Product(
            slug="teapot",
            name="Round teapot",
            glaze="Charcoal",
            price_cents=7200,
            size="Holds 900 ml",
            description="Tea for three, with a built-in strainer and a spout that never drips.",
        ),
        Product(
            slug="jug",
            name="Table jug",
            glaze="Honey",
            price_cents=4600,
            size="Holds 1 litre",
            description="For water at dinner, or an armful of tulips in spring.",
        ),
        Product(
            slug="planter",
            name="Small planter",
            glaze="Chalk",
            price_cents=3200,
            size="12 cm across",
            description="A home for herbs, with a drainage hole and its own saucer.",
        ),
    )
}

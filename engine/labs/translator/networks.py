"""Building the network that the settings describe."""

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.lstm import LSTMTranslator
from nlplab.engine.labs.translator.model import Network
from nlplab.engine.labs.translator.nat import NonAutoregressive
from nlplab.engine.labs.translator.transformer import Transformer
from nlplab.engine.labs.translator.vocabulary import Vocabulary
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _
from nlplab.engine.nn.devices import keeping_random_state, load_weights


def build_network(settings: TranslatorSettings, vocabulary: Vocabulary) -> Network:
    require_memory(4 * parameter_estimate(settings, vocabulary), _("This model"))
    if settings.is_lstm:
        return LSTMTranslator(settings, vocabulary)
    return (NonAutoregressive if settings.arch == "nat" else Transformer)(settings, vocabulary)


def parameter_estimate(settings: TranslatorSettings, vocabulary: Vocabulary) -> int:
    width, layers = settings.width, settings.encoder_layers + settings.decoder_layers
    layer = 28 * width if settings.is_lstm else 6 * width + 2 * settings.feed_forward
    return width * (layers * layer + len(vocabulary.source) + len(vocabulary.target))


def trained_network(
    settings: TranslatorSettings, vocabulary: Vocabulary, weights: Arrays
) -> Network:
    with keeping_random_state():
        network = build_network(settings, vocabulary)
    load_weights(network, weights)
    return network.eval().requires_grad_(False)
